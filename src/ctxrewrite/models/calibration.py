"""Model-written text that int8 layers are calibrated on.

It is fixed, so that a score never depends on what else was scored. It needs variety, not size.
"""

CALIBRATION_PAIRS = (
    ("Could you send me the report by Friday?", "nah cant, im swamped lol"),
    ("The committee met on 4 March 2019.", "It found no evidence that the bridge was unsafe."),
    ("How was dinner?", "Ugh. That was the worst pizza I've EVER had!!"),
    ("I moved the meeting to noon.", "Thanks so much, Maria - that really helped."),
    ("We left early; however, the train had gone.", "Prices rose by 3.5% (about $20) last year."),
    ("have you met my brother ?", "what do you mean ? i do n't know him ."),
    ("You parked in my spot again.", "Shut up, you idiot."),
    ("Is anyone there?", "Yes."),
    ("Owls hunt at night and swallow their prey whole.", "Would you kindly close the door?"),
    ('"Get out of here," she said. Nobody moved.', "I love this place, and the staff are great!"),
)

CALIBRATION_PROMPTS = tuple(
    f"Context: {first}\nMessage: {second}\nSame message, formal: {second}\n"
    for first, second in CALIBRATION_PAIRS
)
