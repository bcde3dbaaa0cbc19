core_sources += files('anatomy.c', 'hit_reaction.c', 'spread.c')
