TESTS += test/fortran/fortran.sh
EXTRA_DIST += test/fortran/fortran.sh test/fortran/job_fortran.F90
