"""The window of `render_mode="human"`."""

import os

import numpy as np
import pygame
from numpy.typing import NDArray


class Window:
    """Shows pictures at a pace that can be followed. Closed by the user, it stays closed."""

    def __init__(self, fps: int) -> None:
        self._fps = fps
        self._clock = pygame.Clock()
        self._window: pygame.Window | None = None
        self._dismissed = False

    def show(self, picture: NDArray[np.uint8]) -> None:
        if self._dismissed:
            return
        size = picture.shape[1], picture.shape[0]
        # Any other environment may have called `pygame.quit()` since the last picture.
        if self._window is None or not pygame.display.get_init():
            os.environ.setdefault("SDL_NO_SIGNAL_HANDLERS", "1")  # or SDL would swallow SIGTERM
            pygame.display.init()
            self._window = pygame.Window("Teen Patti", size)
        self._window.get_surface().blit(pygame.image.frombytes(picture.tobytes(), size, "RGB"))
        self._window.flip()
        if pygame.display.get_driver() not in ("dummy", "offscreen"):  # nobody watches those
            self._clock.tick(self._fps)
        if any(event.type == pygame.WINDOWCLOSE for event in pygame.event.get()):
            self.close()

    def close(self) -> None:
        if self._window and pygame.display.get_init():
            self._window.destroy()
        self._window, self._dismissed = None, True
