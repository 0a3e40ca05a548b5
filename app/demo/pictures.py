"""Simple drawings that stand in for the example shops' photographs."""

_TINTS = {
    "Black": "#2b2f36",
    "Blue": "#4a6fa5",
    "Green": "#6a9c78",
    "Grey": "#8a9099",
    "Pink": "#e3a6b4",
    "Red": "#c4473d",
    "Silver": "#c3c8cf",
    "White": "#ecebe6",
    "Yellow": "#e5c35a",
}
_DARK, _GLASS, _LIGHT = 'fill="#1b1e24"', 'fill="#33465f"', 'fill="#fff" opacity=".8"'
# On a 100 by 100 canvas. A shape with no fill of its own takes the thing's colour.
_SHAPES = {
    "phone": '<rect x="20" y="12" width="37" height="74" rx="7"/>'
    f'<circle cx="28" cy="21" r="3.4" {_DARK}/><circle cx="28" cy="30" r="3.4" {_DARK}/>'
    f'<rect x="43" y="16" width="37" height="74" rx="7"/>'
    f'<rect x="45" y="18" width="33" height="70" rx="5.5" {_GLASS}/>'
    f'<rect x="56" y="21" width="11" height="3" rx="1.5" {_DARK}/>',
    "laptop": '<rect x="18" y="24" width="64" height="44" rx="3"/>'
    f'<rect x="21" y="27" width="58" height="38" {_GLASS}/><path d="M8 69h84l-4 6H12z"/>',
    "headphones": '<path d="M20 56a30 34 0 0 1 60 0h-6a24 28 0 0 0-48 0z"/>'
    '<rect x="15" y="50" width="18" height="30" rx="8"/>'
    '<rect x="67" y="50" width="18" height="30" rx="8"/>',
    "speaker": '<rect x="10" y="34" width="80" height="34" rx="15"/>'
    f'<ellipse cx="20" cy="51" rx="5" ry="12" {_DARK}/>'
    f'<rect x="46" y="46" width="16" height="10" rx="2" {_LIGHT}/>',
    "television": '<path d="M8 22h84v50H53v5h14v3H33v-3h14v-5H8z"/>'
    f'<rect x="10" y="24" width="80" height="46" {_GLASS}/>',
    "washer": '<rect x="21" y="12" width="58" height="76" rx="4"/>'
    f'<circle cx="50" cy="56" r="20" {_DARK}/><circle cx="50" cy="56" r="15" {_GLASS}/>'
    f'<rect x="54" y="18" width="19" height="7" rx="1" {_DARK}/>',
    "kettle": f'<path d="M64 30h16v36H68v-5h7V35H64z" {_DARK}/><path d="M22 26h42l6 52H26l4-40z"/>'
    f'<rect x="23" y="78" width="50" height="6" rx="2" {_DARK}/>',
    "bag": f'<path d="M31 14h38v9l5 63H26l5-63z"/><circle cx="50" cy="54" r="14" {_LIGHT}/>',
    "car": '<path d="M7 66V54l15-4 11-15h34l13 15 13 4v12z"/>'
    f'<path d="M28 50l8-11h29l9 11z" {_GLASS}/>'
    f'<circle cx="27" cy="67" r="9" {_DARK}/><circle cx="74" cy="67" r="9" {_DARK}/>',
    "house": '<path d="M20 86V36l30-22 30 22v50z"/>'
    f'<path d="M29 42h13v12H29zM58 42h13v12H58zM43 65h14v21H43z" {_GLASS}/>',
    "ticket": '<path d="M10 30h80v13a7 7 0 0 0 0 14v13H10V57a7 7 0 0 0 0-14z"/>'
    f'<path d="M26 42h34v5H26zM26 53h22v5H26zM70 34h2v32h-2z" {_LIGHT}/>',
    "paw": '<ellipse cx="50" cy="65" rx="20" ry="16"/><circle cx="22" cy="47" r="9"/>'
    '<circle cx="39" cy="30" r="9"/><circle cx="61" cy="30" r="9"/><circle cx="78" cy="47" r="9"/>',
    "sun": '<circle cx="50" cy="48" r="24" fill="#e5c35a"/>'
    '<path d="M10 60q10-8 20 0t20 0t20 0t20 0v20H10z"/>',
    "briefcase": f'<path d="M36 34V20h28v14h-5v-9H41v9z" {_DARK}/>'
    f'<rect x="14" y="32" width="72" height="48" rx="5"/><path d="M45 49h10v11H45z" {_LIGHT}/>',
    "spanner": '<path d="M70 15a19 19 0 0 0-22 26L17 72a8 8 0 0 0 11 11l31-31a19 19 0 0 0 26-22'
    'L73 42 61 39 58 27z"/>',
}


def picture(shape: str, tint: str) -> bytes:
    """Raises KeyError for an unknown shape or tint."""
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100" width="600" height="600">'
        f'<g fill="{_TINTS[tint]}" stroke="#0002" stroke-width=".5">{_SHAPES[shape]}</g></svg>'
    ).encode()
