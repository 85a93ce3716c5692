"""`tensorflow.keras` is put together at run time, out of whichever keras is installed."""

# For a route, the modules that may stand behind it. The first that exists does.
STAND_INS: dict[tuple[str, ...], tuple[str, ...]] = {
    ("tensorflow", "keras"): ("keras._tf_keras.keras", "keras._tf_keras", "keras.api._v2.keras"),
}
