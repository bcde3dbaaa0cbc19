# `sinew inspect`: what a character holds, and its likely mistakes.
cli_order_rules = files('order_rules.c')
cli_sources += cli_order_rules + files(
  'clips.c',
  'collider_mistakes.c',
  'inspect.c',
  'inspected_character.c',
  'order_mistakes.c',
  'rig_mistakes.c',
  'stack_mistakes.c',
)
