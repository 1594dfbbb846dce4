executable('bench-frames', 'frames.c', dependencies: [app, json])
executable('bench-empty-window', 'empty-window.c', dependencies: adwaita)
