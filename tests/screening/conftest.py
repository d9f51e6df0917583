import random

import pandas as pd
import pytest

EVERYDAY = "hello thanks the weather is nice today see you later my cat likes tea what film was that good morning"
BAKING = "sourdough starter knead the dough oven rye flour proofing basket"


@pytest.fixture(scope="session")
def chat():
    """Conversations of two. In every fifth, one is a baker, whose third line alone is about baking."""

    def make(conversations, seed=0):
        chance, rows = random.Random(seed), []
        for conversation in range(conversations):
            for line in range(1, 9):
                seat = line % 2
                baker = conversation % 5 == 0 and seat == 1
                words = chance.choices((BAKING if baker and line == 5 else EVERYDAY).split(), k=chance.randint(4, 8))
                account = f"{'baker' if baker else 'other'}-{conversation:03}-{seat}"
                rows.append((account, f"c{conversation}", line, " ".join(words), conversation, int(baker)))
        return pd.DataFrame(rows, columns=["account", "thread", "line", "text", "number", "label"])

    return make
