"""What the wiki's templates, forms and properties say about a topic.

The columns are the parameters of the row template's `#subobject` call, less those with a default,
which only feed calculations. One that is shown through `DisplayMolecule` holds molecules. A
property's `Corresponds to` gives the accepted units, and the one with the factor 1 is the stored
unit, allowing for a factor in the template. Failing that, `Display units` or the table's heading
does. Of a record, the first of `Has fields` counts. `Allows value` gives the allowed values.
"""
