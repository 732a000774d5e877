TESTS += test/fortran/fortran.sh
EXTRA_DIST += test/fortran/job_fortran.F90
