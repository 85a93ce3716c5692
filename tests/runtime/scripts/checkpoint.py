"""Loads the checkpoint in a folder. With a dtype after it, makes one."""

import sys

import torch
from transformers import AutoModelForCausalLM, LlamaConfig

if sys.argv[2:]:
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    made = AutoModelForCausalLM.from_config(LlamaConfig(vocab_size=100, **sizes))
    made.to(getattr(torch, sys.argv[2])).save_pretrained(sys.argv[1])
model = AutoModelForCausalLM.from_pretrained(sys.argv[1]).train()
optimizer = torch.optim.AdamW(model.parameters(), lr=0.01)
for _ in range(3):
    tokens = torch.randint(100, (4, 16))
    model(input_ids=tokens, labels=tokens).loss.backward()
    optimizer.step()
    optimizer.zero_grad()
