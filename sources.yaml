# The packages to track. docs/reference/settings.md describes every key.
tracker: 1

schedule:
  every: 6h

packages:
  torch:
    github: pytorch/pytorch
    matrix: RELEASE.md
    pinned_as: [pytorch, pytorch-cpu, pytorch-gpu]
    companions: [torchtext, torchcodec, xformers]
    tensor_class: torch.Tensor
    aliases: {F: torch.nn.functional, nn: torch.nn, dist: torch.distributed}
  torchvision:
    github: pytorch/vision
  torchaudio:
    github: pytorch/audio
  transformers:
    github: huggingface/transformers
    guides: {5.0.0: MIGRATION_GUIDE_V5.md}
  trl:
    github: huggingface/trl
  peft:
    github: huggingface/peft
  accelerate:
    github: huggingface/accelerate
  datasets:
    github: huggingface/datasets
  huggingface-hub:
    github: huggingface/huggingface_hub
    guides: {1.0.0: docs/source/en/concepts/migration.md}
  unsloth:
    github: unslothai/unsloth
    tags: any  # Its tags are labels, and match no version on the index.
  vllm:
    github: vllm-project/vllm
  diffusers:
    github: huggingface/diffusers
  lightning:
    github: Lightning-AI/pytorch-lightning
    changelog: [src/lightning/pytorch/CHANGELOG.md, src/lightning/fabric/CHANGELOG.md]
    pinned_as: [pytorch-lightning]
    advisories_as: [pytorch-lightning]
    aliases: {pl: lightning.pytorch, pytorch_lightning: lightning.pytorch, L: lightning}
  safetensors:
    github: safetensors/safetensors
  onnx:
    github: onnx/onnx
  jax:
    github: jax-ml/jax
    changelog: CHANGELOG.md
    tensor_class: jax.Array
    aliases: {jnp: jax.numpy, lax: jax.lax}
  mlx:
    github: ml-explore/mlx
    aliases: {mx: mlx.core}
  tensorflow:
    github: tensorflow/tensorflow
    changelog: RELEASE.md
    pinned_as: [tensorflow-cpu, tensorflow-gpu, tensorflow-macos]
    aliases: {tf: tensorflow}
  keras:
    github: keras-team/keras
  numpy:
    github: numpy/numpy
    aliases: {np: numpy}
  pandas:
    github: pandas-dev/pandas
    changelog: doc/source/whatsnew/v*.rst
    aliases: {pd: pandas}
  scikit-learn:
    github: scikit-learn/scikit-learn
    changelog: doc/whats_new/v*.rst
    module: sklearn
  scipy:
    github: scipy/scipy
    changelog: doc/source/release/*-notes.rst
  xgboost:
    github: dmlc/xgboost
    changelog: [doc/changes/v*.rst, NEWS.md]
    aliases: {xgb: xgboost}
