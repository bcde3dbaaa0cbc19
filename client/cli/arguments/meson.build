# What a command is, and the options that several share.
cli_sources += files('subcommand.c', 'token_file.c')
