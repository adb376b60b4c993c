klab_tests(base klab_base)
