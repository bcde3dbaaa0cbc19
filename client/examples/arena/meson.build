arena = executable(
  'arena',
  files(
    'bot.c',
    'common.c',
    'content.c',
    'fighter.c',
    'game.c',
    'link.c',
    'main.c',
    'packet.c',
    'player.c',
    'spectator.c',
  ),
  dependencies: [client_dep, libm_dep, mannequin_dep],
)
