executable('bench-frames', 'frames.c', dependencies: [app])
executable('bench-empty-window', 'empty-window.c', dependencies: adwaita)
executable('bench-flights', 'flights.c', dependencies: [app])
