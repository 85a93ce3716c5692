"""What the `Auto` classes of transformers make, which no annotation says."""

import re

# The bases that what they make may have. A name that a version lacks is passed over.
_MADE = {
    r"AutoModel\w*": ("modeling_utils.PreTrainedModel", "generation.utils.GenerationMixin"),
    r"AutoTokenizer": ("PreTrainedTokenizerFast", "PreTrainedTokenizer"),
    r"AutoConfig": ("configuration_utils.PretrainedConfig", "configuration_utils.PreTrainedConfig"),
    r"AutoProcessor": ("processing_utils.ProcessorMixin",),
    r"AutoImageProcessor": ("image_processing_utils.BaseImageProcessor",),
    r"AutoFeatureExtractor": ("feature_extraction_utils.FeatureExtractionMixin",),
}


def made_by(module: str, factory: str) -> list[str]:
    """Returns the bases of what a factory in a module makes."""
    for pattern, bases in _MADE.items():
        if module.startswith("transformers.") and re.fullmatch(pattern, factory):
            return [f"transformers.{base}" for base in bases]
    return []
