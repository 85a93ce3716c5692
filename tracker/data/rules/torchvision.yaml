rules:
  - package: torchvision
    version: 0.17.0
    title: Resizing a tensor image applies antialiasing
    effect: silent
    advice: Pass `antialias=False` to feed a model what it saw in training.
    source: https://github.com/pytorch/vision/releases/tag/v0.17.0
    match:
      - {symbol: "torchvision.transforms.*Resize", when: omitted, parameter: antialias}
      - {symbol: "torchvision.transforms.*RandomResizedCrop", when: omitted, parameter: antialias}
      - {symbol: "torchvision.transforms.*functional.resize", when: omitted, parameter: antialias}
