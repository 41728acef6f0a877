"""The docs' one chart: each input bill as a share of the selector's."""

COLOURS = {"Roundtable": "#1264a3", "AutoGen round robin": "#9aa0a6", "AutoGen selector": "#5f6368"}
FONT = 'font-family="sans-serif" font-size="13"'
LEFT, WIDTH, ROW = 170, 400, 24


def svg(groups):
    """`groups` maps a title to each product's input bill in dollars."""
    parts, y = [], 52
    for title, bills in groups.items():
        parts.append(f'<text x="16" y="{y}" font-weight="bold">{title}</text>')
        for name, colour in COLOURS.items():
            y += ROW
            length = WIDTH * bills[name] / bills["AutoGen selector"]
            parts.append(f'<text x="16" y="{y}">{name}</text>')
            parts.append(f'<rect x="{LEFT}" y="{y - 13}" width="{length:.0f}" height="17" fill="{colour}"/>')
            parts.append(f'<text x="{LEFT + length + 8:.0f}" y="{y}">${bills[name]:.3f}</text>')
        y += ROW + 12
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="660" height="{y - 20}" {FONT}>',
            '<rect width="100%" height="100%" fill="white"/>',
            '<text x="16" y="24" font-size="15">Simulated input bill of one debate (a scale for each group)</text>',
            *parts,
            "</svg>\n",
        ]
    )
