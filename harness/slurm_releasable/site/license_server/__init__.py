"""Read the status of FlexNet, RLM, DSLS, LM-X and LS-DYNA license servers."""
