"""The client of a live wiki's API.

A rate limit, `maxlag`, and a read that meets a gateway's error or a cut connection are tried
again. A write never is: if it gets no answer, the page is read to see whether it arrived. A new
page is sent with `createonly`, and any other with the revision that it replaces, so a race is a
conflict. An expired session is renewed once. A redirect is followed only while the API is looked
for, and never away from the host or from HTTPS.

The error codes of AbuseFilter and of a true race, and the answers of Semantic MediaWiki's `ask`,
are taken from their source. No test has met them on a real wiki.
"""
