"""Names ARM cores, which /proc/cpuinfo gives only as the numbers of a maker and a part."""

from collections import Counter

_ARM = "0x41"
_CORTEX = """
    c05=A5 c07=A7 c08=A8 c09=A9 c0d=A17 c0e=A17 c0f=A15 d03=A53 d04=A35 d05=A55 d07=A57
    d08=A72 d09=A73 d0a=A75 d0b=A76 d0d=A77 d0e=A76AE d41=A78 d42=A78AE d44=X1 d46=A510 d47=A710
    d48=X2 d4b=A78C d4c=X1C d4d=A715 d4e=X3 d80=A520 d81=A720 d82=X4 d85=X925 d87=A725 d88=A520AE
    d89=A720AE
"""
_NEOVERSE = "d0c=N1 d40=V1 d49=N2 d4a=E1 d4f=V2 d83=V3AE d84=V3 d8e=N3"
# Each maker's parts, by what their names start with. An underscore stands for a space.
_MAKERS = {
    _ARM: {"Arm ": "", "Cortex-": _CORTEX, "Neoverse-": _NEOVERSE, "ARM": "b36=1136 b76=1176"},
    "0x42": {"Broadcom ": "00f=Brahma-B15 100=Brahma-B53 516=Vulcan"},
    "0x43": {"Cavium ": "0a1=ThunderX 0af=ThunderX2"},
    "0x46": {"Fujitsu ": "001=A64FX"},
    "0x48": {"HiSilicon ": "d01=TSV110"},
    "0x4e": {"NVIDIA ": "000=Denver 003=Denver_2 004=Carmel 010=Olympus"},
    "0x50": {"Applied Micro ": "000=X-Gene"},
    "0x51": {
        "Qualcomm ": """
            001=Oryon 00f=Scorpion 02d=Scorpion 04d=Krait 06f=Krait 201=Kryo 205=Kryo 211=Kryo
            800=Kryo_2xx_Gold 801=Kryo_2xx_Silver 802=Kryo_3xx_Gold 803=Kryo_3xx_Silver
            804=Kryo_4xx_Gold 805=Kryo_4xx_Silver c00=Falkor
        """
    },
    "0x53": {"Samsung ": "001=Exynos_M1 002=Exynos_M3 003=Exynos_M4"},
    "0x56": {"Marvell ": "131=Feroceon 581=PJ4 584=PJ4B"},
    "0x61": {
        "Apple ": """
            022=M1_Icestorm 023=M1_Firestorm 024=M1_Pro_Icestorm 025=M1_Pro_Firestorm
            028=M1_Max_Icestorm 029=M1_Max_Firestorm 032=M2_Blizzard 033=M2_Avalanche
            034=M2_Pro_Blizzard 035=M2_Pro_Avalanche 038=M2_Max_Blizzard 039=M2_Max_Avalanche
        """
    },
    "0x6d": {"Microsoft ": "d49=Cobalt_100"},
    "0x70": {"Phytium ": ""},
    "0xc0": {"Ampere ": "ac3=AmpereOne ac4=AmpereOne_A"},
}
_NAMES = {
    (maker, f"0x{part}"): family + name.replace("_", " ")
    for maker, families in _MAKERS.items()
    for family, parts in families.items()
    for part, name in (entry.split("=") for entry in parts.split())
}


def arm_cores(makers: list[str], parts: list[str]) -> str | None:
    """Such as `4 × Cortex-A55 + 4 × Cortex-A76`. A core that is not known keeps its numbers."""
    names = list(map(_name, makers or [_ARM] * len(parts), parts))
    # Older runs have no makers. Others use the numbers of Arm's server cores for their own.
    if not makers and not all(name.startswith("Cortex") for name in names):
        return None
    return " + ".join(f"{count} × {name}" for name, count in Counter(names).items()) or None


def _name(maker: str, part: str) -> str:
    brand = next(iter(_MAKERS.get(maker, [f"maker {maker} "])))
    return _NAMES.get((maker, part), f"{brand}core {part}")
