rules:
  - package: jax
    version: 0.5.0
    title: The same random key draws other numbers
    effect: silent
    advice: Set `jax_threefry_partitionable` to false to reproduce older runs.
    source: https://github.com/jax-ml/jax/blob/main/CHANGELOG.md
    match:
      - {symbol: jax.random.PRNGKey, when: called}
      - {symbol: jax.random.key, when: called}

  - package: jax
    version: 0.6.0
    title: "`jax.tree_map` is gone"
    advice: Use `jax.tree.map`.
    source: https://github.com/pyrddlgym-project/pyRDDLGym-jax/issues/16
    match:
      - {symbol: jax.tree_map, when: used}
