trough_layer(web USES engine connectors)
