klab_add_plugin(nested ${sources} SEPARABLE)
