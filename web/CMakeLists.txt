trough_layer(web USES engine operators connectors)
