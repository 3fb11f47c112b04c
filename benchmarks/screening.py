"""What becomes of real messages before anything is generated, for `non-toxic`."""

from collections import Counter
from random import Random

from benchmarks.set_aside import cases
from ctxrewrite.metrics.cache import ChunkCache
from ctxrewrite.metrics.options import ScoreOptions
from ctxrewrite.records import Example, Status
from ctxrewrite.rewriting.screening import Screen
from ctxrewrite.text.languages import foreign_language
from training import public_data
from training.real_text import messages

ENGLISH_MESSAGES = 500


def main() -> None:
    data = public_data.parser(__doc__).parse_args().data
    screen = Screen(ScoreOptions(precision="fast"))
    print("| messages | n | left as they are | rewritten | beyond mending | another language |")
    print("|---|--:|--:|--:|--:|--:|")
    for name in ("harmless", "rude", "beyond_mending"):
        screened = screen.check(list(map(Example.from_row, cases(data, name))), ChunkCache())
        counts = Counter(each and each.status for each in screened)
        cells = [counts[each] for each in (Status.OK, None, Status.UNMENDABLE, Status.UNVERIFIED)]
        print(f"| {name} | {len(screened)} | {' | '.join(map(str, cells))} |")

    set_aside = [message.text for message in messages(data).values() if message.is_set_aside]
    mistaken = list(filter(foreign_language, Random(0).sample(set_aside, ENGLISH_MESSAGES)))
    print(f"\nTaken for another language: {len(mistaken)} of {ENGLISH_MESSAGES}: {mistaken}")


if __name__ == "__main__":
    main()
