"""Reports what a persona learns about the bot's card and lore, from inside a real component."""

from greenroom import Call, persona
from greenroom.persona import Passage, Persona, Prompt, Scene


def show(passage: Passage | None) -> str:
    match passage:
        case Passage(text, persona.Position_AtDepth(depth)):
            return f"{text} at {depth.messages} as {depth.narrator.name.lower()}"
        case Passage(text, persona.Position_Outlet(name)):
            return f"{text} in {name}"
        case Passage(text, persona.Position_BeforeCharacter()):
            return f"{text} first"
        case _:
            return passage.text if passage else "none"


class Probe(Persona):
    def shape_prompt(self, call: Call, scene: Scene, prompt: Prompt) -> Prompt:
        card = persona.card()
        report = [
            f"card: {card.post_history_instructions} {show(card.note)}" if card else "card: none",
            f"names: [{', '.join(persona.card_names())}]",
            f"lore: [{', '.join(map(show, persona.lore()))}]",
            f"speaker: {persona.speaker_persona() or 'none'}",
            f"greeting: {persona.greeting() or 'none'}",
        ]
        return Prompt("\n".join(report), prompt.lines)
