"""A small GPT that learns to write, one character at a time, in about a minute.

It reads a stretch of text and predicts, at every position, the character that comes next. To
write, it draws a character from that prediction, adds it to the text, and predicts again.

    python examples/gpt.py [steps]

To run it on PyTorch, write `torch` for `scratchml` in the imports. The text is the first eight
chapters of Lewis Carroll's "Alice's Adventures in Wonderland", which is in the public domain.
Lesson 21 takes it one step at a time.
"""

import sys
from pathlib import Path

import scratchml as torch
from scratchml import nn
from scratchml.nn import functional as F

CONTEXT, BATCH = 48, 16  # how many characters it sees, and how many stretches make one step
WIDTH, HEADS, LAYERS = 96, 4, 3


class Block(nn.Module):
    """Attention moves information between positions. The MLP then works on each position alone."""

    def __init__(self):
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.qkv, self.mix = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.mlp = nn.Sequential(
            nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH)
        )

    def attention(self, x):
        batch, length, _ = x.shape
        # A query, a key and a value for each head: three of (batch, heads, length, features)
        q, k, v = self.qkv(x).view(batch, length, 3, HEADS, -1).permute(2, 0, 3, 1, 4)
        # Causal: no position may look at a later one, where the answer stands.
        heads = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        return self.mix(heads.transpose(1, 2).reshape(batch, length, WIDTH))

    def forward(self, x):
        x = x + self.attention(self.norm1(x))
        return x + self.mlp(self.norm2(x))


class GPT(nn.Module):
    def __init__(self, vocabulary_size):
        super().__init__()
        self.characters = nn.Embedding(vocabulary_size, WIDTH)
        self.positions = nn.Embedding(CONTEXT, WIDTH)
        self.blocks = nn.Sequential(*(Block() for _ in range(LAYERS)))
        self.norm, self.scores = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, vocabulary_size)
        for table in (self.characters, self.positions):
            nn.init.normal_(table.weight, std=0.1)

    def forward(self, tokens):
        x = self.characters(tokens) + self.positions(torch.arange(tokens.shape[1]))
        return self.scores(self.norm(self.blocks(x)))  # (batch, length, vocabulary)


def loss_on(model, tokens, batch):
    """The cross-entropy on random stretches. Each target is the character after its input."""
    starts = torch.randint(len(tokens) - CONTEXT, (batch, 1))
    rows = tokens[starts + torch.arange(CONTEXT + 1)]
    return F.cross_entropy(model(rows[:, :-1]).flatten(0, 1), rows[:, 1:].flatten())


@torch.no_grad()
def write(model, tokens, length, temperature=0.7):
    """Go on from `tokens`. A lower temperature makes safer choices."""
    for _ in range(length):
        scores = model(tokens[None, -CONTEXT:])[0, -1]
        tokens = torch.cat([tokens, torch.multinomial(F.softmax(scores / temperature, dim=0), 1)])
    return tokens


def train(model, steps):
    """Yield the loss of each step."""
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-3, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    for _ in range(steps):
        loss = loss_on(model, training, BATCH)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        yield loss.item()


def encode(text):
    return torch.tensor([alphabet.index(character) for character in text])


def decode(tokens):
    return "".join(alphabet[token] for token in tokens.tolist())


_credit, book = (Path(__file__).parent / "alice.txt").read_text(encoding="utf-8").split("\n\n", 1)
alphabet = sorted(set(book))
training, held_out = encode(book[:-5000]), encode(book[-5000:])

if __name__ == "__main__":
    steps = int(sys.argv[1]) if len(sys.argv) > 1 else 1000
    torch.manual_seed(0)
    model = GPT(len(alphabet))
    print(f"{sum(p.numel() for p in model.parameters()):,} parameters, {len(book):,} characters")
    for step, loss in enumerate(train(model, steps), start=1):
        if step % 250 == 0 or step == steps:
            with torch.no_grad():
                unseen = loss_on(model, held_out, 64)
            print(f"step {step:4}: loss {loss:.2f}, held out {unseen:.2f}")
    print(decode(write(model, encode("Alice "), min(steps, 400))))
