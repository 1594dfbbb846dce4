executable('bench-frames', 'frames.c', dependencies: [app])
executable('bench-empty-window', 'empty-window.c', dependencies: adwaita)
