"""The benchmark: Anytex beside its peers. `bench/run` installs the peers and starts it."""
