klab_tests(device klab_device)
