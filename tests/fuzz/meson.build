fuzz_library = static_library('fuzz-targets', 'exercise.c', 'extremes.c', 'cached-index.c', 'follow.c',
                              'target.c', 'targets.c', include_directories: tests_include, dependencies: core)
fuzz_options = {'link_with': fuzz_library, 'include_directories': tests_include, 'dependencies': core}

mutate = executable('mutate', 'mutate.c', kwargs: fuzz_options)
write_seeds = executable('write-seeds', 'write-seeds.c', link_with: support_library,
                         include_directories: tests_include, dependencies: core)
alias_target('fuzz-tools', mutate, write_seeds, make_trace, sample)

# Only `./dev fuzz` builds this, with clang.
executable('libfuzzer', 'libfuzzer.c', link_args: '-fsanitize=fuzzer', build_by_default: false,
           kwargs: fuzz_options)

test(
  'fuzz-mutations',
  python,
  args: ['-B', '-m', 'unittest', 'fuzz.test_mutations'],
  workdir: meson.current_source_dir() / '..',
  env: {'TL_BUILD': meson.project_build_root()},
  depends: [mutate, write_seeds, make_trace, sample],
  suite: 'fuzz',
  timeout: 600,
)
