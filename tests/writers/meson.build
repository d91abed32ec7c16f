# Trace writers, shared by the tests, the benchmarks and the samples.
writer_sources = []
