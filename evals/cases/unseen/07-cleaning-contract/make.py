"""The signed contract file: an agreement, a schedule for each site, and the amendments, as one PDF."""

from pathlib import Path
from random import Random
from textwrap import wrap

TOWNS = """Abingdon Alcester Banbury Bicester Brackley Buckingham Burford Cirencester Daventry Didcot Evesham Faringdon
Henley Hungerford Kenilworth Kidlington Ledbury Lutterworth Malvern Marlow Newbury Olney Pershore Rugby Southam Stroud
Tetbury Tewkesbury Thame Towcester Wallingford Wantage Warwick Wendover Witney Woodstock"""
TASKS = [
    "damp-mop hard floors with detergent, working from the clean end to the door",
    "wipe handles, switches, rails and other touch points with disinfectant",
    "empty domestic bins and replace liners, leaving clinical waste to the practice",
    "clean basins, taps and splashbacks, and refill soap and towels",
    "dust ledges, vents and the tops of cabinets up to two metres",
    "machine-scrub the floor and remove marks from skirtings",
    "clean internal glass, blinds and partitions on both sides",
]
NOTES = [
    "The alarm must be set on leaving. A false call-out caused by the Supplier is recharged at cost.",
    "The landlord controls the common stair, which is outside the Services.",
    "The practice may cancel a Saturday visit on 14 days' notice, with no change to the Charges.",
    "There is no parking on site, and the Supplier bears its own parking costs.",
    "Keys are held by the Supplier, and must be returned within five days after termination.",
    "The Client may move the hours of access at this Site on 30 days' notice.",
    "The compressor room is not to be entered. Leaks seen from the doorway must be reported that evening.",
    "Colour-coded equipment is stored on site and must not be taken to another practice.",
]


def site(number: int, town: str, dice: Random) -> str:
    rooms = ["Reception", "Waiting room", *(f"Surgery {n + 1}" for n in range(dice.randint(2, 5)))]
    lines = [
        f"SCHEDULE 2, PART {number}: {town.upper()}",
        f"Floor area: {dice.randint(110, 340)} square metres. Access: from {dice.randint(17, 19)}:30 on working days. "
        f"Least attendance: {dice.randint(9, 20)} hours a week. Least audit score: {dice.choice([90, 92, 95])}%.",
    ]
    for n, room in enumerate([*rooms, "Decontamination room", "Staff room", "Toilets"], 1):
        often = dice.choice(["Weekly", "Fortnightly", "Monthly"])
        lines += [f"{number}.{n} {room}. Daily: {dice.choice(TASKS[:4])}. {often}: {dice.choice(TASKS[4:])}."]
    return "\n".join([*lines, "Conditions at this Site:", *dice.sample(NOTES, 3)])


def pdf(parts: list[str]) -> bytes:
    """Each part starts a page."""
    pages = []
    for part in parts:
        lines = [line for paragraph in part.strip().split("\n") for line in wrap(paragraph, 100) or [""]]
        pages += [lines[start : start + 44] for start in range(0, len(lines), 44)]
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]/MediaBox[0 0 595 842]>>",
        "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>>>>>",
    ]
    for lines in pages:
        drawn = "BT /F 10 Tf 16 TL 50 780 Td " + " ".join(f"<{x.encode('cp1252').hex()}> Tj T*" for x in lines) + " ET"
        objects += [f"<</Type/Page/Parent 2 0 R/Resources 3 0 R/Contents {len(objects) + 2} 0 R>>"]
        objects += [f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream"]
    body, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        table += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    return f"{body}{table}trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode()


def files() -> dict[str, bytes]:
    agreement, *later = Path(__file__).with_name("terms.txt").read_text("utf-8").split("\n---\n")
    dice = Random(7)
    sites = [site(number, town, dice) for number, town in enumerate(TOWNS.split(), 1)]
    parts = [agreement, *sites[:28], later[0], *sites[28:32], *later[1:3], *sites[32:], *later[3:]]
    return {"corvane-contract-file.pdf": pdf(parts)}
