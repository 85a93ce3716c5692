import random

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset


class Noisy(Dataset):
    def __len__(self):
        return 64

    def __getitem__(self, index):
        return np.random.rand(6).astype("float32") * index, np.float32(random.random())


if __name__ == "__main__":
    model = torch.nn.Sequential(torch.nn.Linear(6, 16), torch.nn.Tanh(), torch.nn.Linear(16, 1))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.01, momentum=0.9)
    for workers in (0, 2):
        for inputs, targets in DataLoader(Noisy(), batch_size=16, shuffle=True, num_workers=workers):
            torch.nn.functional.mse_loss(model(inputs).squeeze(1), targets).backward()
            optimizer.step()
            optimizer.zero_grad()
