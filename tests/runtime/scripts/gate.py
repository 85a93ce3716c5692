import sys

import torch

gate = torch.nn.Parameter(torch.full((4,), float(sys.argv[1])))
optimizer = torch.optim.SGD([gate], lr=0.01)
for _ in range(3):
    gate.clamp(0, 1).sum().backward()
    optimizer.step()
    optimizer.zero_grad()
