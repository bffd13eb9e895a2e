# Open MPI, for `./dev mpirun` and the tests of several ranks. Programs load it at run time, so no build needs it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - openmpi=5.0.11
