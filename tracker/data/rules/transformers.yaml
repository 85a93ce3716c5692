rules:
  - package: transformers
    version: 4.51.0
    title: "`TrainingArguments` no longer takes `evaluation_strategy`; it is now `eval_strategy`"
    advice: Write `eval_strategy`, which takes the same values.
    source: https://github.com/huggingface/transformers/pull/30190
    match:
      - {symbol: transformers.TrainingArguments, when: passed, parameter: evaluation_strategy}
      - {symbol: transformers.Seq2SeqTrainingArguments, when: passed, parameter: evaluation_strategy}

  - package: transformers
    version: 4.53.0
    ref: 38882
    title: Pipelines load a model in the dtype that it was saved in
    effect: silent
    advice: Pass `torch_dtype=torch.float32` for the old precision.
    only_if: the checkpoint was not saved in float32
    source: https://github.com/huggingface/transformers/pull/38882
    match:
      - {symbol: transformers.pipeline, when: omitted, parameter: dtype|torch_dtype}

  - package: transformers
    version: 4.54.0
    ref: 39395
    title: Training on several devices averages the loss over all of their tokens
    effect: silent
    advice: Pass `average_tokens_across_devices=False` to reproduce older runs.
    only_if: it runs on several devices
    source: https://github.com/huggingface/transformers/pull/39395
    match:
      - {symbol: "transformers.*TrainingArguments", when: omitted, parameter: average_tokens_across_devices}

  - package: transformers
    version: 5.0.0
    title: "`from_pretrained` loads a model in the dtype that it was saved in, not in float32"
    effect: silent
    advice: Pass `dtype=torch.float32` for the old precision.
    only_if: the checkpoint was not saved in float32
    source: https://github.com/huggingface/transformers/releases/tag/v5.0.0
    match:
      - {symbol: transformers.PreTrainedModel.from_pretrained, when: omitted, parameter: dtype|torch_dtype, value: None}
      - {symbol: "transformers.*Model*.from_pretrained", when: omitted, parameter: dtype|torch_dtype, value: None}
      - {symbol: "transformers.*For[A-Z]*.from_pretrained", when: omitted, parameter: dtype|torch_dtype, value: None}

  - package: transformers
    version: 5.0.0
    title: "`Trainer` no longer takes `tokenizer`"
    advice: Pass it as `processing_class`.
    source: https://github.com/sciknoworg/OntoLearner/issues/347
    match:
      - {symbol: transformers.Trainer, when: passed, parameter: tokenizer}
      - {symbol: transformers.Seq2SeqTrainer, when: passed, parameter: tokenizer}

  - package: transformers
    version: 5.0.0
    title: "`use_auth_token` gives way to `token`"
    advice: Pass it as `token`. A model raises `TypeError`; a tokenizer or a configuration ignores it.
    source: https://github.com/huggingface/transformers/releases/tag/v5.0.0
    match:
      - {symbol: "transformers.*Model*.from_pretrained", when: passed, parameter: use_auth_token}
      - {symbol: "transformers.*For[A-Z]*.from_pretrained", when: passed, parameter: use_auth_token}
      - {symbol: "transformers.*.from_pretrained", when: called, parameter: use_auth_token}

  - package: transformers
    version: 5.0.0
    ref: 41287
    title: "`from_pretrained` no longer takes `load_in_4bit` or `load_in_8bit`"
    advice: Pass `quantization_config=BitsAndBytesConfig(...)`.
    source: https://github.com/huggingface/transformers/releases/tag/v5.0.0
    match:
      - {symbol: "transformers.*.from_pretrained", when: passed, parameter: load_in_4bit|load_in_8bit}

  - package: transformers
    version: 5.0.0
    title: Training reports to no logger unless `report_to` names one
    effect: silent
    advice: Set `report_to`, or your runs will be missing from W&B and TensorBoard.
    only_if: a logger is installed
    source: https://github.com/huggingface/transformers/releases/tag/v5.0.0
    match:
      - {symbol: "transformers.*TrainingArguments", when: omitted, parameter: report_to}

  - package: transformers
    version: 5.15.0
    title: "`TrainingArguments` no longer takes `warmup_ratio` or `logging_dir`"
    advice: Give the ratio to `warmup_steps`, which takes a fraction, and the folder to `TENSORBOARD_LOGGING_DIR`.
    source: https://github.com/vllm-project/semantic-router/issues/3925
    match:
      - {symbol: "transformers.*TrainingArguments", when: passed, parameter: warmup_ratio}
      - {symbol: "transformers.*TrainingArguments", when: passed, parameter: logging_dir}

  - package: transformers
    version: 5.0.0
    title: Tokenizers lose `encode_plus` and `batch_encode_plus`
    advice: Call the tokenizer itself.
    source: https://github.com/huggingface/transformers/releases/tag/v5.0.0
    match:
      - {symbol: "transformers.*Tokenizer*.encode_plus", when: used}
      - {symbol: "transformers.*Tokenizer*.batch_encode_plus", when: used}

  - package: transformers
    version: 5.0.0
    title: "`apply_chat_template` returns a dict where it returned token ids"
    effect: silent
    advice: Pass `return_dict=False` for the ids alone. Calls with `tokenize=False` are not affected.
    source: https://github.com/huggingface/transformers/releases/tag/v5.0.0
    match:
      - {symbol: transformers.PreTrainedTokenizerBase.apply_chat_template, when: omitted, parameter: return_dict|tokenize}
      - {symbol: "transformers.*Tokenizer*.apply_chat_template", when: omitted, parameter: return_dict|tokenize}

  - package: transformers
    version: 5.0.0
    title: The pipelines for summaries, translation and text-to-text generation are gone
    advice: Call the model's `generate`, or use the `text-generation` task.
    source: https://github.com/huggingface/transformers/releases/tag/v5.0.0
    match:
      - {symbol: transformers.pipeline, when: passed, parameter: task, position: 0, value: summarization}
      - {symbol: transformers.pipeline, when: passed, parameter: task, position: 0, value: translation}
      - {symbol: transformers.pipeline, when: passed, parameter: task, position: 0, value: text2text-generation}
