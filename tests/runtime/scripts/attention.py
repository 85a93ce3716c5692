import torch
from torch import nn

embedding, head = nn.Embedding(100, 32), nn.Linear(32, 100)
encoder = nn.TransformerEncoder(nn.TransformerEncoderLayer(32, 4, 64, 0.1, "gelu", batch_first=True), 2)
optimizer = torch.optim.Adam([*embedding.parameters(), *encoder.parameters(), *head.parameters()], lr=0.01)
mask = nn.Transformer.generate_square_subsequent_mask(12)
for _ in range(10):
    tokens = torch.randint(100, (4, 13))
    scores = head(encoder(embedding(tokens[:, :-1]), mask))
    nn.functional.cross_entropy(scores.transpose(1, 2), tokens[:, 1:]).backward()
    optimizer.step()
    optimizer.zero_grad()
with torch.inference_mode():
    print(head(encoder.eval()(embedding(tokens))).argmax(-1).tolist())
