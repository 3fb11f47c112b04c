"""The processor time of splitting a text into passages, and of splitting ten times as much."""

import argparse
import time
from collections.abc import Callable

from ctxrewrite.text.mail import mail_passages
from ctxrewrite.text.passages import passages

ARTICLE = """\
## Setting up

Install the tool with `pip`, then read [the guide](guide.html). Okafor et al. [2019]
showed that $x + y$ is *usually* enough.

- It takes a minute.
- It needs no key.

> Is that all?

"""
THREAD = "That suits me.\n\nCheers,\nSam\n\nOn Monday, Jo wrote:\n> Shall we meet at noon?\n\n"


def repeated(piece: str) -> Callable[[int], str]:
    """Within a sentence, or a run of marks would be read as a fence or a rule."""
    return lambda size: f"It is {piece * (size // len(piece))} so."


SHAPES = {
    "article": repeated(ARTICLE),
    "mail thread": repeated(THREAD),
    "one paragraph": repeated("It is late. "),
    "no punctuation": repeated("and so on "),
    "backticks": repeated("`"),
    "asterisks": repeated("*"),
    "underscores": repeated("_"),
    "spaces": repeated(" "),
    "open emphasis": repeated("*a _b "),
    "open links": repeated("[a]( "),
    "open templates": repeated("{% a\n"),
    "open environments": repeated("\\begin{align}\n"),
    "open admonitions": repeated(":::note\na\n"),
    "headers": repeated("Note: a\n"),
}


def split(text: str) -> None:
    """Both ways that a text may be read."""
    passages(text, markdown=True)
    mail_passages(text)


def seconds(text: str) -> float:
    start = time.process_time()
    split(text)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--characters", type=int, default=10_000, help="of the shorter text")
    size = parser.parse_args().characters
    split(ARTICLE)  # The parsers are built on first use.
    print(f"| text | {size:,} characters | {10 * size:,} | ratio |\n|---|---|---|---|")
    for name, make in SHAPES.items():
        short, long = seconds(make(size)), seconds(make(10 * size))
        print(f"| {name} | {short:.3f} s | {long:.2f} s | {long / short:.1f} |", flush=True)


if __name__ == "__main__":
    main()
