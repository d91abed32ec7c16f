core_libraries += dependency('pangocairo')

core_sources += files(
  'arrange.c',
  'content.c',
  'describe.c',
  'font.c',
  'navigate.c',
  'paint-axis.c',
  'paint-bars.c',
  'paint-boxes.c',
  'paint-labels.c',
  'paint-losses.c',
  'paint-overlay.c',
  'paint-pins.c',
  'painter.c',
  'rows.c',
  'ruler.c',
  'scene.c',
  'theme.c',
  'track-list.c',
  'view.c',
  'viewport.c',
)
