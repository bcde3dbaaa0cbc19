core_sources += files('foot_ik.c', 'ground.c', 'legs.c')
