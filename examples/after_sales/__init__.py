"""An after-sales agent, loaded by `retinue apply`, whose advice is verified and then approved."""
