"""Any model, with no key: requests are written as files, and the replies are put beside them."""
