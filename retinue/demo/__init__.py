"""The refund demo, with the fake shop and fake model that the demo and the tests run against."""
