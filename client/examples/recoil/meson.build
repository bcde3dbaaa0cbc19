# A project of its own, which needs only an installed Sinew. Copy this folder to start a plugin.
project('recoil', 'c', default_options: ['c_std=c11', 'buildtype=release'])

shared_module('recoil', 'recoil.c', name_prefix: '', dependencies: dependency('sinew'))
