TESTS += test/python/python.sh
SLOW_TESTS += test/python/pip.sh
EXTRA_DIST += test/python/common.sh test/python/conftest.py test/python/test_arrays.py \
	test/python/test_map.py
