core_sources += files(
  'change_queue.c',
  'character.c',
  'instance.c',
  'prefetch.c',
  'step_context.c',
  'step_level.c',
  'tick.c',
  'timeline.c',
  'waiting_hits.c',
  'workspace.c',
)
