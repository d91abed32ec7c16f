core_sources += files('formats.c')
