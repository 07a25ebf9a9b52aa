"""Every colour in the picture. A GIF's palette is mixed from them."""

Colour = tuple[int, int, int]

ROOM = (20, 24, 32)
PLATE = (44, 52, 68)
WOOD = (104, 60, 36)
FELT = (20, 104, 72)
WHITE = (252, 252, 248)
GREY = (164, 172, 184)
GOLD = (248, 200, 72)
RED = (200, 36, 48)
BLUE = (44, 92, 184)
GREEN = (112, 216, 140)

ALL = (ROOM, PLATE, WOOD, FELT, WHITE, GREY, GOLD, RED, BLUE, GREEN)
