"""What an arm is called in tables, figures, the explorer and the terminal."""

SAMPLING = "independent sampling"


def arm_name(feedback: str, order: str, memory: str) -> str:
    if feedback == "none":
        return SAMPLING
    return f"{feedback}, {order}, {memory}{' (saw hidden test)' if feedback == 'oracle' else ''}"
