# These papers and their labels are model-written and invented. No value here is
# a real measurement: do not cite them or use them as chemical data.
#
# Labels: host and guest as the body spells them, ka in M^-1, temperature in °C
# (kelvin minus 273), technique one of ITC, NMR, UV-Vis, fluorescence.
# A key is left out when the body does not state it.

- id: demo-01
  title: "A pumpkin-shaped pocket for tyramine"
  body: "<p>Trace amines are hard to capture from water. We report that CB[7] encloses tyramine in a 1:1 complex, for which isothermal titration calorimetry at 25 °C gives K<sub>a</sub> = 2.7 × 10<sup>6</sup> M<sup>−1</sup>.</p>"
  experiments:
    - {host: "CB[7]", guest: "tyramine", ka: "2700000", temperature: "25", technique: "ITC"}

- id: demo-02
  title: "Two profens in one sugar ring"
  body: "<p>Inclusion of anti-inflammatory drugs by β-CD was followed by <sup>1</sup>H NMR titration (303 K, pD 7.4). The cavity protons moved upfield, affording association constants of 4800 M<sup>−1</sup> for flurbiprofen and 1150 M<sup>−1</sup> for ketoprofen.</p>"
  experiments:
    - {host: "β-CD", guest: "flurbiprofen", ka: "4800", temperature: "30", technique: "NMR"}
    - {host: "β-CD", guest: "ketoprofen", ka: "1150", temperature: "30", technique: "NMR"}

- id: demo-03
  title: "Switching off an acridinium dye"
  body: "<p>The bright glow of lucigenin vanishes when sulfonatocalix[4]arene is added. Fitting the emission titration, recorded at 505 nm, returned a binding constant of 8.6 µM<sup>−1</sup>. The dark pair should suit displacement assays.</p>"
  experiments:
    - {host: "sulfonatocalix[4]arene", guest: "lucigenin", ka: "8600000", technique: "fluorescence"}

- id: demo-04
  title: "Ring size decides potassium uptake"
  body: "<p>How much does one extra oxygen matter? In methanol at 20 °C, potassium associates with 18-crown-6 at 1.4 × 10<sup>6</sup> M<sup>−1</sup>, whereas the smaller 15-crown-5 manages only 5200 M<sup>−1</sup>. Both values come from calorimetry.</p>"
  experiments:
    - {host: "18-crown-6", guest: "potassium", ka: "1400000", temperature: "20", technique: "ITC"}
    - {host: "15-crown-5", guest: "potassium", ka: "5200", temperature: "20", technique: "ITC"}

- id: demo-05
  title: "Fatty carboxylates in a deep cavitand"
  body: "<p>Longer chains fill octa acid more completely, as shown by the ITC results below, all collected at 298 K in 10 mM phosphate.</p><table><tr><th>Guest</th><th>K<sub>a</sub> (M<sup>−1</sup>)</th></tr><tr><td>hexanoate</td><td>5900</td></tr><tr><td>octanoate</td><td>43000</td></tr><tr><td>decanoate</td><td>126000</td></tr></table>"
  experiments:
    - {host: "octa acid", guest: "hexanoate", ka: "5900", temperature: "25", technique: "ITC"}
    - {host: "octa acid", guest: "octanoate", ka: "43000", temperature: "25", technique: "ITC"}
    - {host: "octa acid", guest: "decanoate", ka: "126000", temperature: "25", technique: "ITC"}

- id: demo-06
  title: "Keeping a spice pigment dissolved"
  body: "<p>Poor solubility limits the oral use of curcumin. Formulation with γ-cyclodextrin produced a clear yellow solution that stayed free of precipitate for weeks. At 37 °C the stability constant of the complex is 2300 L/mol.</p>"
  experiments:
    - {host: "γ-cyclodextrin", guest: "curcumin", ka: "2300", temperature: "37"}

- id: demo-07
  title: "Halide preferences of a neutral macrocycle"
  body: "<p>Soft anions are favoured by bambus[6]uril. Proton NMR competition experiments place iodide at (7.2 ± 0.5) × 10<sup>6</sup> M<sup>−1</sup> and bromide at (4.1 ± 0.3) × 10<sup>5</sup> M<sup>−1</sup>. Sulfate did not bind.</p>"
  experiments:
    - {host: "bambus[6]uril", guest: "iodide", ka: "7200000", technique: "NMR"}
    - {host: "bambus[6]uril", guest: "bromide", ka: "410000", technique: "NMR"}

- id: demo-08
  title: "Sequestering a herbicide in water"
  body: "<p>A red charge-transfer colour develops upon mixing paraquat with carboxylatopillar[5]arene. The growth in absorbance was analysed at 293 K according to a one-site model, and an association constant of 76 mM<sup>−1</sup> was obtained.</p>"
  experiments:
    - {host: "carboxylatopillar[5]arene", guest: "paraquat", ka: "76000", temperature: "20", technique: "UV-Vis"}

- id: demo-09
  title: "Warming loosens an alkaloid complex"
  body: "<p>Heat releases coptisine from CB[7]. Our fluorescence titrations show K<sub>a</sub> falling from 5.3 × 10<sup>6</sup> M<sup>−1</sup> at 10 °C to 1.2 × 10<sup>6</sup> M<sup>−1</sup> at 40 °C, consistent with exothermic inclusion.</p>"
  experiments:
    - {host: "CB[7]", guest: "coptisine", ka: "5300000", temperature: "10", technique: "fluorescence"}
    - {host: "CB[7]", guest: "coptisine", ka: "1200000", temperature: "40", technique: "fluorescence"}

- id: demo-10
  title: "Threading an azo indicator"
  body: "<p>Spectrophotometric titration of methyl orange with α-cyclodextrin revealed a clean isosbestic point at 448 nm. The data, acquired in a cell thermostatted at 25 °C, support single threading with K = 8700 ± 300 M<sup>−1</sup>.</p>"
  experiments:
    - {host: "α-cyclodextrin", guest: "methyl orange", ka: "8700", temperature: "25", technique: "UV-Vis"}

- id: demo-11
  title: "Scavengers for muscle relaxants"
  body: "<p>Rapid reversal of neuromuscular block demands a tight scavenger. At body temperature (310 K), sugammadex traps rocuronium with an affinity of 14 µM<sup>−1</sup> and pancuronium with 2.2 µM<sup>−1</sup>, according to titration microcalorimetry.</p>"
  experiments:
    - {host: "sugammadex", guest: "rocuronium", ka: "14000000", temperature: "37", technique: "ITC"}
    - {host: "sugammadex", guest: "pancuronium", ka: "2200000", temperature: "37", technique: "ITC"}

- id: demo-12
  title: "Sorting amino acids by side chain"
  body: "<p>Three amino acids were screened against SC4A by NMR at 22 °C. Leading the series is arginine (1650 M<sup>−1</sup>), followed by lysine (690 M<sup>−1</sup>) and, far behind, leucine (55 M<sup>−1</sup>). Charge evidently outweighs hydrophobicity.</p>"
  experiments:
    - {host: "SC4A", guest: "arginine", ka: "1650", temperature: "22", technique: "NMR"}
    - {host: "SC4A", guest: "lysine", ka: "690", temperature: "22", technique: "NMR"}
    - {host: "SC4A", guest: "leucine", ka: "55", temperature: "22", technique: "NMR"}

- id: demo-13
  title: "A fullerene between porphyrin walls"
  body: "<p>Imine condensation delivered porphyrin cage PC2 in 64% yield. In toluene its Soret band weakens steadily as C70 enters the cavity; from these UV-Vis spectra we extract K<sub>a</sub> = 3.9 × 10<sup>5</sup> M<sup>−1</sup>.</p>"
  experiments:
    - {host: "porphyrin cage PC2", guest: "C70", ka: "390000", technique: "UV-Vis"}

- id: demo-14
  title: "Capturing the smell of spoilage"
  body: "<p>Spoiled fish owes its odour partly to diamines. Both putrescine and cadaverine thread CB[6] in dilute brine, their association constants at 298 K being 6.4 × 10<sup>6</sup> and 9.1 × 10<sup>6</sup> M<sup>−1</sup>, respectively.</p>"
  experiments:
    - {host: "CB[6]", guest: "putrescine", ka: "6400000", temperature: "25"}
    - {host: "CB[6]", guest: "cadaverine", ka: "9100000", temperature: "25"}

- id: demo-15
  title: "Enthalpy drives bile salt inclusion"
  body: "<p>Injection of glycocholate into a solution of β-cyclodextrin releases heat (ΔH = −24 kJ/mol). The calorimetric isotherm at 15 °C corresponds to one guest per ring and a binding constant of 3.6 mM<sup>−1</sup>.</p>"
  experiments:
    - {host: "β-cyclodextrin", guest: "glycocholate", ka: "3600", temperature: "15", technique: "ITC"}

- id: demo-16
  title: "Which barrel suits a phenazine dye"
  body: "<p>We compared two macrocycles as containers for neutral red, using emission titrations at 25 °C. The carbonyl-lined host is clearly the stronger partner.</p><table><tr><th>Host</th><th>K<sub>a</sub> (M<sup>−1</sup>)</th></tr><tr><td>CB[7]</td><td>5.1 × 10<sup>5</sup></td></tr><tr><td>β-CD</td><td>460</td></tr></table>"
  experiments:
    - {host: "CB[7]", guest: "neutral red", ka: "510000", temperature: "25", technique: "fluorescence"}
    - {host: "β-CD", guest: "neutral red", ka: "460", temperature: "25", technique: "fluorescence"}

- id: demo-17
  title: "A pseudorotaxane in the cold"
  body: "<p>Free and threaded dibenzylammonium exchange slowly in acetonitrile solutions of dibenzo-24-crown-8. Simple integration of the <sup>1</sup>H NMR signals at 278 K therefore sufficed to establish the equilibrium constant, 940 L mol<sup>−1</sup>.</p>"
  experiments:
    - {host: "dibenzo-24-crown-8", guest: "dibenzylammonium", ka: "940", temperature: "5", technique: "NMR"}

- id: demo-18
  title: "One hormone meets three cavities"
  body: "<p>For testosterone, the best of three containers proved to be CB[8], with K<sub>a</sub> = 6.8 × 10<sup>7</sup> M<sup>−1</sup>. Weaker complexes form with β-CD (17000 M<sup>−1</sup>) and γ-CD (9400 M<sup>−1</sup>). All were characterised by ITC at 30 °C.</p>"
  experiments:
    - {host: "CB[8]", guest: "testosterone", ka: "68000000", temperature: "30", technique: "ITC"}
    - {host: "β-CD", guest: "testosterone", ka: "17000", temperature: "30", technique: "ITC"}
    - {host: "γ-CD", guest: "testosterone", ka: "9400", temperature: "30", technique: "ITC"}

- id: demo-19
  title: "Hydrogen bond donors gather around anions"
  body: "<p>Downfield drift of the NH resonances of calix[4]pyrrole reports on anion capture in acetonitrile. NMR fitting at 298 K yields 92000 M<sup>−1</sup> with chloride. With benzoate, the figure is 37000 M<sup>−1</sup>.</p>"
  experiments:
    - {host: "calix[4]pyrrole", guest: "chloride", ka: "92000", temperature: "25", technique: "NMR"}
    - {host: "calix[4]pyrrole", guest: "benzoate", ka: "37000", temperature: "25", technique: "NMR"}

- id: demo-20
  title: "Selective recognition of a neurotransmitter"
  body: "<p>An electron-rich hemicryptophane distinguishes cationic messengers from their neighbours. It surrounds acetylcholine through cation–π contacts (K<sub>a</sub> = 6300 M<sup>−1</sup>), while glycine shows no detectable association even in fiftyfold excess.</p>"
  experiments:
    - {host: "hemicryptophane", guest: "acetylcholine", ka: "6300"}

- id: demo-21
  title: "Carriers for two local anaesthetics"
  body: "<p>Seeking longer-acting injections, we paired HP-β-CD with two anaesthetics at 35 °C. Absorbance changes indicated moderate affinity for tetracaine, 1280 ± 60 M<sup>−1</sup>, and rather less for benzocaine, 510 ± 25 M<sup>−1</sup>.</p>"
  experiments:
    - {host: "HP-β-CD", guest: "tetracaine", ka: "1280", temperature: "35", technique: "UV-Vis"}
    - {host: "HP-β-CD", guest: "benzocaine", ka: "510", temperature: "35", technique: "UV-Vis"}

- id: demo-22
  title: "Burying an alkaline earth ion"
  body: "<p>An association constant of 8.3 × 10<sup>7</sup> M<sup>−1</sup> makes [2.2.2]cryptand a promising trap for strontium in waste streams. The measurement was made calorimetrically in water at 25 °C and pH 10.5.</p>"
  experiments:
    - {host: "[2.2.2]cryptand", guest: "strontium", ka: "83000000", temperature: "25", technique: "ITC"}

- id: demo-23
  title: "Neutral axles for a pillared wheel"
  body: "<p>No charge is needed to thread ethoxypillar[5]arene in chloroform. At 300 K, adiponitrile is held with K<sub>a</sub> = 21 mM<sup>−1</sup>; shortening the axle to succinonitrile lowers this to 7.5 mM<sup>−1</sup> (NMR titrations).</p>"
  experiments:
    - {host: "ethoxypillar[5]arene", guest: "adiponitrile", ka: "21000", temperature: "27", technique: "NMR"}
    - {host: "ethoxypillar[5]arene", guest: "succinonitrile", ka: "7500", temperature: "27", technique: "NMR"}

- id: demo-24
  title: "Lighting up a fungicide"
  body: "<p>Residues of carbendazim become twelve times brighter inside cucurbit[7]uril. Fluorimetric analysis at 20 °C gave a formation constant of 1.9 × 10<sup>4</sup> M<sup>−1</sup>, enough to allow detection in spiked orange juice.</p>"
  experiments:
    - {host: "cucurbit[7]uril", guest: "carbendazim", ka: "19000", temperature: "20", technique: "fluorescence"}

- id: demo-25
  title: "Flat aromatics in a cationic box"
  body: "<p>The cyclophane ExBox extracts polycyclic hydrocarbons from acetonitrile. Affinities determined by absorption spectroscopy rise with the area of the guest, as tabulated here.</p><table><tr><th>Hydrocarbon</th><th>K<sub>a</sub> (10<sup>3</sup> M<sup>−1</sup>)</th></tr><tr><td>phenanthrene</td><td>1.6</td></tr><tr><td>pyrene</td><td>8.2</td></tr><tr><td>perylene</td><td>67</td></tr></table>"
  experiments:
    - {host: "ExBox", guest: "phenanthrene", ka: "1600", technique: "UV-Vis"}
    - {host: "ExBox", guest: "pyrene", ka: "8200", technique: "UV-Vis"}
    - {host: "ExBox", guest: "perylene", ka: "67000", technique: "UV-Vis"}

- id: demo-26
  title: "Thermal release of a cooling flavour"
  body: "<p>Why does encapsulated menthol escape in hot drinks? Calorimetric titrations with β-cyclodextrin offer an answer: the binding constant, 3400 M<sup>−1</sup> at 288 K, has dropped to 1050 M<sup>−1</sup> by 323 K.</p>"
  experiments:
    - {host: "β-cyclodextrin", guest: "menthol", ka: "3400", temperature: "15", technique: "ITC"}
    - {host: "β-cyclodextrin", guest: "menthol", ka: "1050", temperature: "50", technique: "ITC"}

- id: demo-27
  title: "An iron tetrahedron hides a solvent"
  body: "<p>Self-assembled cage Fe-T1 was isolated in 81% yield. After equilibration overnight at 50 °C in heavy water, a new upfield NMR singlet signalled encapsulated cyclohexane, whose association constant we estimate as 14500 M<sup>−1</sup>.</p>"
  experiments:
    - {host: "Fe-T1", guest: "cyclohexane", ka: "14500", temperature: "50", technique: "NMR"}

- id: demo-28
  title: "A stubborn diamondoid complex"
  body: "<p>Few drugs fit CB[8] as snugly as memantine. The complex survives extensive dialysis, reflecting a K<sub>a</sub> of 2.5 × 10<sup>10</sup> M<sup>−1</sup> at 25 °C in 50 mM acetate buffer.</p>"
  experiments:
    - {host: "CB[8]", guest: "memantine", ka: "25000000000", temperature: "25"}

- id: demo-29
  title: "Wider calixarenes grip a stain harder"
  body: "<p>Quenching of acridine orange fluorescence was examined with two sulfonated hosts. Nonlinear regression furnished K = 0.32 µM<sup>−1</sup> for SC6A and 1.8 µM<sup>−1</sup> for SC8A; samples were kept at 23 °C throughout.</p>"
  experiments:
    - {host: "SC6A", guest: "acridine orange", ka: "320000", temperature: "23", technique: "fluorescence"}
    - {host: "SC8A", guest: "acridine orange", ka: "1800000", temperature: "23", technique: "fluorescence"}

- id: demo-30
  title: "Bleaching a classroom indicator"
  body: "<p>Students watched pink phenolphthalein fade on adding methyl-β-cyclodextrin in carbonate buffer. Pooling their absorbance readings (553 nm, 295 K), the class arrived at an equilibrium constant of 2.1 × 10<sup>4</sup> L/mol.</p>"
  experiments:
    - {host: "methyl-β-cyclodextrin", guest: "phenolphthalein", ka: "21000", temperature: "22", technique: "UV-Vis"}

- id: demo-31
  title: "Toward a broad overdose antidote"
  body: "<p>The sulfated macrocycle Pillar[6]MaxQ sequesters several opioids at 37 °C. ITC gives 4.7 × 10<sup>7</sup> M<sup>−1</sup> for fentanyl, 8.9 × 10<sup>6</sup> M<sup>−1</sup> for methadone and 6.2 × 10<sup>5</sup> M<sup>−1</sup> for morphine. Animal studies are planned.</p>"
  experiments:
    - {host: "Pillar[6]MaxQ", guest: "fentanyl", ka: "47000000", temperature: "37", technique: "ITC"}
    - {host: "Pillar[6]MaxQ", guest: "methadone", ka: "8900000", temperature: "37", technique: "ITC"}
    - {host: "Pillar[6]MaxQ", guest: "morphine", ka: "620000", temperature: "37", technique: "ITC"}

- id: demo-32
  title: "A synthetic lectin tells sugars apart"
  body: "<p>Equatorial hydroxyl groups are what our hexaurea cage looks for. Accordingly, glucose is bound at 15800 M<sup>−1</sup> but galactose at just 160 M<sup>−1</sup>, as judged by proton NMR. Sucrose was ignored altogether.</p>"
  experiments:
    - {host: "hexaurea cage", guest: "glucose", ka: "15800", technique: "NMR"}
    - {host: "hexaurea cage", guest: "galactose", ka: "160", technique: "NMR"}

- id: demo-33
  title: "A boron cluster as chaotropic guest"
  body: "<p>Despite its double charge, dodecaborate readily leaves bulk water for the interior of γ-CD. Integrated injection heats from ITC runs at 298 K were well described by K<sub>a</sub> = (2.6 ± 0.2) × 10<sup>3</sup> M<sup>−1</sup>.</p>"
  experiments:
    - {host: "γ-CD", guest: "dodecaborate", ka: "2600", temperature: "25", technique: "ITC"}

- id: demo-34
  title: "Tweezers that pinch cofactors"
  body: "<p>Electron-poor rings slide between the arms of CLR01 and dim its emission. Titrations monitoring this signal at 18 °C (excitation 285 nm) afforded 48000 M<sup>−1</sup> for thiamine and 11500 M<sup>−1</sup> for trigonelline.</p>"
  experiments:
    - {host: "CLR01", guest: "thiamine", ka: "48000", temperature: "18", technique: "fluorescence"}
    - {host: "CLR01", guest: "trigonelline", ka: "11500", temperature: "18", technique: "fluorescence"}

- id: demo-35
  title: "Housing a noble gas"
  body: "<p>Biosensing with hyperpolarised gases relies on a good container. Here xenon was bubbled through cryptophane-A in tetrachloroethane at 283 K, and the two resulting NMR peaks were compared to give an affinity of 3300 M<sup>−1</sup>.</p>"
  experiments:
    - {host: "cryptophane-A", guest: "xenon", ka: "3300", temperature: "10", technique: "NMR"}

- id: demo-36
  title: "Masking bitterness with a macrocycle"
  body: "<p>Bitterness scores tracked complex stability in syrups containing SBE-β-CD. The well-masked cetirizine has a binding constant of 4.4 mM<sup>−1</sup> at 25 °C; diphenhydramine, which remains unpleasant, reaches only 0.95 mM<sup>−1</sup> under identical conditions.</p>"
  experiments:
    - {host: "SBE-β-CD", guest: "cetirizine", ka: "4400", temperature: "25"}
    - {host: "SBE-β-CD", guest: "diphenhydramine", ka: "950", temperature: "25"}

- id: demo-37
  title: "Colour change signals a light metal"
  body: "<p>Solutions of azophenol-14-crown-4 turn from yellow to violet in the presence of lithium. A UV-Vis titration established K<sub>a</sub> = 7400 M<sup>−1</sup> in acetonitrile. Neither rubidium nor caesium forms a measurable complex.</p>"
  experiments:
    - {host: "azophenol-14-crown-4", guest: "lithium", ka: "7400", technique: "UV-Vis"}

- id: demo-38
  title: "Matching a terpene to its ring"
  body: "<p>Size complementarity governs the complexation of camphor in heavy water. The table lists constants derived from NMR shifts of its methyl groups at 27 °C.</p><table><tr><th>Receptor</th><th>K (L/mol)</th></tr><tr><td>α-CD</td><td>85</td></tr><tr><td>β-CD</td><td>2900</td></tr><tr><td>γ-CD</td><td>370</td></tr></table>"
  experiments:
    - {host: "α-CD", guest: "camphor", ka: "85", temperature: "27", technique: "NMR"}
    - {host: "β-CD", guest: "camphor", ka: "2900", temperature: "27", technique: "NMR"}
    - {host: "γ-CD", guest: "camphor", ka: "370", temperature: "27", technique: "NMR"}

- id: demo-39
  title: "Shielding a platinum drug"
  body: "<p>Degradation of oxaliplatin slows markedly once it is stored within WP6. To quantify the interaction we turned to calorimetry, finding K<sub>a</sub> = 1.3 × 10<sup>4</sup> M<sup>−1</sup> at 310 K and pH 7.4.</p>"
  experiments:
    - {host: "WP6", guest: "oxaliplatin", ka: "13000", temperature: "37", technique: "ITC"}

- id: demo-40
  title: "Open and closed hosts for quinine"
  body: "<p>Flexibility pays off when the guest is bulky. The acyclic container calabadion 2 wraps around quinine with K<sub>a</sub> = 3.1 × 10<sup>6</sup> M<sup>−1</sup>, outperforming rigid CB[7] (8.4 × 10<sup>4</sup> M<sup>−1</sup>) in fluorescence titrations at 25 °C.</p>"
  experiments:
    - {host: "calabadion 2", guest: "quinine", ka: "3100000", temperature: "25", technique: "fluorescence"}
    - {host: "CB[7]", guest: "quinine", ka: "84000", temperature: "25", technique: "fluorescence"}

- id: demo-41
  title: "Anion capture from winter to summer"
  body: "<p>Outdoor water treatment must work year round. We therefore measured uptake of perchlorate by biotin[6]uril twice: NMR titration gave 610 M<sup>−1</sup> at 5 °C and 190 M<sup>−1</sup> at 35 °C.</p>"
  experiments:
    - {host: "biotin[6]uril", guest: "perchlorate", ka: "610", temperature: "5", technique: "NMR"}
    - {host: "biotin[6]uril", guest: "perchlorate", ka: "190", temperature: "35", technique: "NMR"}

- id: demo-42
  title: "Sensing a persistent surfactant"
  body: "<p>The pollutant perfluorooctanoate docks into guanidinocalix[5]arene by a combination of salt bridges and hydrophobic contact. A competitive fluorescence assay in 10 mM HEPES at 298 K puts the association constant at 12 µM<sup>−1</sup>.</p>"
  experiments:
    - {host: "guanidinocalix[5]arene", guest: "perfluorooctanoate", ka: "12000000", temperature: "25", technique: "fluorescence"}

- id: demo-43
  title: "A nanohoop embraces a sphere"
  body: "<p>Concave meets convex when [10]CPP encircles C60. The resulting assembly persists in dichlorobenzene and passes intact through a silica column, in keeping with its association constant of 7.7 × 10<sup>4</sup> M<sup>−1</sup>.</p>"
  experiments:
    - {host: "[10]CPP", guest: "C60", ka: "77000"}

- id: demo-44
  title: "Aromatic residues at a carbonyl portal"
  body: "<p>Heats of binding to Q[7] were recorded by ITC at 303 K. Association constants decrease from phenylalanine (880 mM<sup>−1</sup>) through tyrosine (19 mM<sup>−1</sup>) to tryptophan (2.4 mM<sup>−1</sup>). Serine gave only heats of dilution.</p>"
  experiments:
    - {host: "Q[7]", guest: "phenylalanine", ka: "880000", temperature: "30", technique: "ITC"}
    - {host: "Q[7]", guest: "tyrosine", ka: "19000", temperature: "30", technique: "ITC"}
    - {host: "Q[7]", guest: "tryptophan", ka: "2400", temperature: "30", technique: "ITC"}

- id: demo-45
  title: "Planar dyes in a sulfonated bowl"
  body: "<p>Hypochromic shifts accompany the addition of sulfonatocalix[6]arene to cationic stains. Absorption titrations (20 °C) lead to K = 6.6 × 10<sup>4</sup> M<sup>−1</sup> in the case of methylene blue and 2.8 × 10<sup>4</sup> M<sup>−1</sup> in that of thionine.</p>"
  experiments:
    - {host: "sulfonatocalix[6]arene", guest: "methylene blue", ka: "66000", temperature: "20", technique: "UV-Vis"}
    - {host: "sulfonatocalix[6]arene", guest: "thionine", ka: "28000", temperature: "20", technique: "UV-Vis"}

- id: demo-46
  title: "Polar solvents meet an inner cleft"
  body: "<p>Inward-pointing amides let naphthotube NT1 recognise a notoriously hydrophilic molecule, dioxane, in water. Its binding constant amounts to 9800 ± 400 M<sup>−1</sup> at 25 °C, based on three independent <sup>1</sup>H NMR titrations.</p>"
  experiments:
    - {host: "naphthotube NT1", guest: "dioxane", ka: "9800", temperature: "25", technique: "NMR"}

- id: demo-47
  title: "Wine polyphenols under protection"
  body: "<p>Oxidation of two antioxidants is retarded by hydroxypropyl-β-cyclodextrin. From the enhancement of their native fluorescence near 390 nm, we calculate binding constants of 18500 M<sup>−1</sup> (resveratrol) and 12200 M<sup>−1</sup> (piceatannol).</p>"
  experiments:
    - {host: "hydroxypropyl-β-cyclodextrin", guest: "resveratrol", ka: "18500", technique: "fluorescence"}
    - {host: "hydroxypropyl-β-cyclodextrin", guest: "piceatannol", ka: "12200", technique: "fluorescence"}

- id: demo-48
  title: "Clamping a sedative with six bonds"
  body: "<p>Six hydrogen bonds fasten barbital inside a Hamilton receptor. Even in warm chloroform (318 K) the complex remains robust, and changes in the ultraviolet absorption of the host correspond to K<sub>a</sub> = 1.6 × 10<sup>4</sup> M<sup>−1</sup>.</p>"
  experiments:
    - {host: "Hamilton receptor", guest: "barbital", ka: "16000", temperature: "45", technique: "UV-Vis"}

- id: demo-49
  title: "Heating a polyamine rotaxane precursor"
  body: "<p>Threading of spermidine through cucurbit[6]uril was studied by titration calorimetry in 50 mM sodium chloride. The complex weakens appreciably on heating.</p><table><tr><th>T (°C)</th><th>K<sub>a</sub> (µM<sup>−1</sup>)</th></tr><tr><td>15</td><td>46</td></tr><tr><td>45</td><td>9.3</td></tr></table>"
  experiments:
    - {host: "cucurbit[6]uril", guest: "spermidine", ka: "46000000", temperature: "15", technique: "ITC"}
    - {host: "cucurbit[6]uril", guest: "spermidine", ka: "9300000", temperature: "45", technique: "ITC"}

- id: demo-50
  title: "A redox guest for soft gels"
  body: "<p>Our self-healing hydrogel is cross-linked by ferrocenemethanol sitting in β-CD. For the isolated pair in solution at 25 °C, the association constant is 7900 M<sup>−1</sup>. Oxidation dissolves the gel within minutes.</p>"
  experiments:
    - {host: "β-CD", guest: "ferrocenemethanol", ka: "7900", temperature: "25"}

- id: demo-51
  title: "Three ways to hold sodium"
  body: "<p>Preorganisation was probed with sodium in methanol by NMR at 293 K. Affinity climbs from 12-crown-4 (48 M<sup>−1</sup>) to benzo-18-crown-6 (1.8 × 10<sup>4</sup> M<sup>−1</sup>), and peaks with the bicyclic [2.1.1]cryptand (9.6 × 10<sup>5</sup> M<sup>−1</sup>).</p>"
  experiments:
    - {host: "12-crown-4", guest: "sodium", ka: "48", temperature: "20", technique: "NMR"}
    - {host: "benzo-18-crown-6", guest: "sodium", ka: "18000", temperature: "20", technique: "NMR"}
    - {host: "[2.1.1]cryptand", guest: "sodium", ka: "960000", temperature: "20", technique: "NMR"}

- id: demo-52
  title: "Star-shaped receptor for large anions"
  body: "<p>Weakly coordinating ions find a home in cyanostar, prepared here in 72% yield. UV-Vis data at 25 °C were fitted to 1:1 constants: hexafluorophosphate, 5.5 × 10<sup>5</sup> M<sup>−1</sup>; tetrafluoroborate, 1.1 × 10<sup>5</sup> M<sup>−1</sup>.</p>"
  experiments:
    - {host: "cyanostar", guest: "hexafluorophosphate", ka: "550000", temperature: "25", technique: "UV-Vis"}
    - {host: "cyanostar", guest: "tetrafluoroborate", ka: "110000", temperature: "25", technique: "UV-Vis"}

- id: demo-53
  title: "Hypoxia-responsive delivery of an anthracycline"
  body: "<p>Until it reaches oxygen-starved tissue, doxorubicin stays locked within azocalix[4]arene. Loss of drug emission during titration at 37 °C indicates a binding constant of 4.2 × 10<sup>7</sup> M<sup>−1</sup>, so premature leakage should be slight.</p>"
  experiments:
    - {host: "azocalix[4]arene", guest: "doxorubicin", ka: "42000000", temperature: "37", technique: "fluorescence"}

- id: demo-54
  title: "Methyl groups narrow a cavitand mouth"
  body: "<p>Rim substitution costs affinity for bulky cargo. Whereas OA takes up adamantanecarboxylate with K<sub>a</sub> = 1.5 × 10<sup>6</sup> M<sup>−1</sup>, its methylated relative TEMOA attains merely 2100 M<sup>−1</sup>. Calorimetry was performed at 298 K and pH 11.5.</p>"
  experiments:
    - {host: "OA", guest: "adamantanecarboxylate", ka: "1500000", temperature: "25", technique: "ITC"}
    - {host: "TEMOA", guest: "adamantanecarboxylate", ka: "2100", temperature: "25", technique: "ITC"}

- id: demo-55
  title: "Stacking a stimulant in a cyclophane"
  body: "<p>Crystals grown from cold coffee extract showed caffeine sandwiched between the walls of cyclophane CP4. The same geometry is retained in solution, where NMR titration provides an association constant of 870 M<sup>−1</sup>.</p>"
  experiments:
    - {host: "cyclophane CP4", guest: "caffeine", ka: "870", technique: "NMR"}

- id: demo-56
  title: "Electron donors visit the blue box"
  body: "<p>Green and orange adducts, respectively, arise when tetrathiafulvalene and indole enter CBPQT. The former is much the more stable at 30 °C, with K<sub>a</sub> of 8100 M<sup>−1</sup> against 240 M<sup>−1</sup> for the latter.</p>"
  experiments:
    - {host: "CBPQT", guest: "tetrathiafulvalene", ka: "8100", temperature: "30"}
    - {host: "CBPQT", guest: "indole", ka: "240", temperature: "30"}

- id: demo-57
  title: "Ranking beta blockers by affinity"
  body: "<p>Chiral separations on carboxymethyl-β-CD depend on how strongly each analyte is retained. We determined these constants fluorimetrically at 308 K and pH 5.</p><table><tr><th>Drug</th><th>K<sub>a</sub> (M<sup>−1</sup>)</th></tr><tr><td>propranolol</td><td>720 ± 30</td></tr><tr><td>metoprolol</td><td>310 ± 20</td></tr><tr><td>atenolol</td><td>135 ± 10</td></tr></table>"
  experiments:
    - {host: "carboxymethyl-β-CD", guest: "propranolol", ka: "720", temperature: "35", technique: "fluorescence"}
    - {host: "carboxymethyl-β-CD", guest: "metoprolol", ka: "310", temperature: "35", technique: "fluorescence"}
    - {host: "carboxymethyl-β-CD", guest: "atenolol", ka: "135", temperature: "35", technique: "fluorescence"}

- id: demo-58
  title: "Pulling a fertiliser anion from water"
  body: "<p>With ΔH = −38 kJ/mol offset by an entropic penalty, the complex between nitrate and PEG-bambusuril is a textbook case of compensation. ITC at 10 °C fixes its stability constant at 3.4 × 10<sup>5</sup> M<sup>−1</sup>.</p>"
  experiments:
    - {host: "PEG-bambusuril", guest: "nitrate", ka: "340000", temperature: "10", technique: "ITC"}

- id: demo-59
  title: "A phenol complex across two temperatures"
  body: "<p>Visible absorbance spectra of 4-nitrophenolate were recorded with increasing amounts of α-CD. At 25 °C the formation constant equals 2050 M<sup>−1</sup>. Repeating the experiment at 45 °C reduced it to 830 M<sup>−1</sup>.</p>"
  experiments:
    - {host: "α-CD", guest: "4-nitrophenolate", ka: "2050", temperature: "25", technique: "UV-Vis"}
    - {host: "α-CD", guest: "4-nitrophenolate", ka: "830", temperature: "45", technique: "UV-Vis"}

- id: demo-60
  title: "A kidney marker finds its receptor"
  body: "<p>Clinical electrodes could benefit from phosphonate cavitand Tiiii, which binds protonated creatinine yet shows no affinity for urea. We obtained K<sub>a</sub> = 5.8 × 10<sup>3</sup> M<sup>−1</sup> by <sup>31</sup>P NMR in methanol at 313 K.</p>"
  experiments:
    - {host: "phosphonate cavitand Tiiii", guest: "creatinine", ka: "5800", temperature: "40", technique: "NMR"}

- id: demo-61
  title: "Nucleotides on a polyammonium ring"
  body: "<p>Each additional phosphate tightens the grip of protonated bisdien. Thus ATP (K<sub>a</sub> = 2.9 × 10<sup>5</sup> M<sup>−1</sup>) is preferred over ADP (K<sub>a</sub> = 1.2 × 10<sup>4</sup> M<sup>−1</sup>) in our microcalorimetric titrations, while uncharged adenosine is not bound.</p>"
  experiments:
    - {host: "bisdien", guest: "ATP", ka: "290000", technique: "ITC"}
    - {host: "bisdien", guest: "ADP", ka: "12000", technique: "ITC"}

- id: demo-62
  title: "Restraining a molecular rotor"
  body: "<p>Confinement stops thioflavin T from twisting and restores its emission. Exploiting this response, we titrated the dye with sulfonatopillar[6]arene at 15 °C and found an association constant of 460000 M<sup>−1</sup>.</p>"
  experiments:
    - {host: "sulfonatopillar[6]arene", guest: "thioflavin T", ka: "460000", temperature: "15", technique: "fluorescence"}

- id: demo-63
  title: "Prismatic hosts for a quaternary cation"
  body: "<p>Two naphthalene macrocycles were tested against tetraethylammonium in dichloromethane. NMR analysis at 25 °C shows that prism[5]arene binds with 6700 M<sup>−1</sup>; the roomier prism[6]arene makes poorer contact and gives 1400 M<sup>−1</sup>.</p>"
  experiments:
    - {host: "prism[5]arene", guest: "tetraethylammonium", ka: "6700", temperature: "25", technique: "NMR"}
    - {host: "prism[6]arene", guest: "tetraethylammonium", ka: "1400", temperature: "25", technique: "NMR"}

- id: demo-64
  title: "Quinones inside a palladium lantern"
  body: "<p>Lantern cage Pd-L3 activates dienophiles by binding both carbonyls. Spectrophotometry at 298 K gave association constants of 7600, 54000 and 830000 M<sup>−1</sup> for benzoquinone, naphthoquinone and anthraquinone, in that order.</p>"
  experiments:
    - {host: "Pd-L3", guest: "benzoquinone", ka: "7600", temperature: "25", technique: "UV-Vis"}
    - {host: "Pd-L3", guest: "naphthoquinone", ka: "54000", temperature: "25", technique: "UV-Vis"}
    - {host: "Pd-L3", guest: "anthraquinone", ka: "830000", temperature: "25", technique: "UV-Vis"}

- id: demo-65
  title: "Stabilising an ulcer medicine"
  body: "<p>Shelf life of ranitidine in accelerated storage tests doubled after complexation by CB[7]. At the test temperature of 40 °C and pH 4.5, the two associate with an equilibrium constant of 6.1 × 10<sup>6</sup> M<sup>−1</sup>.</p>"
  experiments:
    - {host: "CB[7]", guest: "ranitidine", ka: "6100000", temperature: "40"}

- id: demo-66
  title: "Tobacco alkaloids in an anionic pillar"
  body: "<p>Can a receptor separate a drug from its metabolite? Using ITC, we find that WP5 holds nicotine at 3.8 × 10<sup>4</sup> M<sup>−1</sup> but cotinine at a modest 650 M<sup>−1</sup>, both measured at 22 °C.</p>"
  experiments:
    - {host: "WP5", guest: "nicotine", ka: "38000", temperature: "22", technique: "ITC"}
    - {host: "WP5", guest: "cotinine", ka: "650", temperature: "22", technique: "ITC"}

- id: demo-67
  title: "Binding of procaine to cucurbit[7]uril"
  body: "<p>The binding of procaine to cucurbit[7]uril was studied by isothermal titration calorimetry in water at 25 °C. The association constant of the 1:1 complex is 4.2 × 10<sup>4</sup> M<sup>−1</sup>.</p>"
  experiments:
    - {host: "cucurbit[7]uril", guest: "procaine", ka: "42000", temperature: "25", technique: "ITC"}

- id: demo-68
  title: "Cyclodextrin complexes of phenolic acids"
  body: "<p><sup>1</sup>H NMR titrations of β-cyclodextrin with two phenolic acids were carried out at 298 K. The binding constants are 410 M<sup>−1</sup> for caffeic acid and 260 M<sup>−1</sup> for ferulic acid.</p>"
  experiments:
    - {host: "β-cyclodextrin", guest: "caffeic acid", ka: "410", temperature: "25", technique: "NMR"}
    - {host: "β-cyclodextrin", guest: "ferulic acid", ka: "260", temperature: "25", technique: "NMR"}

- id: demo-69
  title: "Fluorescence study of palmatine inclusion"
  body: "<p>Palmatine forms a 1:1 inclusion complex with CB[7] in phosphate buffer at pH 7.2. An association constant of 3.6 × 10<sup>5</sup> M<sup>−1</sup> was determined from the increase in fluorescence intensity.</p>"
  experiments:
    - {host: "CB[7]", guest: "Palmatine", ka: "360000", technique: "fluorescence"}

- id: demo-70
  title: "Complexation of crystal violet in water"
  body: "<p>UV-Vis spectra of crystal violet were recorded at 20 °C with increasing amounts of sulfonatocalix[6]arene. Nonlinear fitting of the absorbance changes gave K<sub>a</sub> = 18500 M<sup>−1</sup> for the complex.</p>"
  experiments:
    - {host: "sulfonatocalix[6]arene", guest: "crystal violet", ka: "18500", temperature: "20", technique: "UV-Vis"}

- id: demo-71
  title: "Calorimetry of alcohol binding to α-cyclodextrin"
  body: "<p>Complexation of linear alcohols by α-CD was measured by ITC at 30 °C. The association constants are 78 M<sup>−1</sup> for 1-butanol, 270 M<sup>−1</sup> for 1-pentanol and 740 M<sup>−1</sup> for 1-hexanol.</p>"
  experiments:
    - {host: "α-CD", guest: "1-butanol", ka: "78", temperature: "30", technique: "ITC"}
    - {host: "α-CD", guest: "1-pentanol", ka: "270", temperature: "30", technique: "ITC"}
    - {host: "α-CD", guest: "1-hexanol", ka: "740", temperature: "30", technique: "ITC"}

- id: demo-72
  title: "Thallium binding by two crown ethers"
  body: "<p>Stability constants of thallium complexes in methanol were obtained by NMR spectroscopy at 27 °C. The value is 1.9 × 10<sup>5</sup> M<sup>−1</sup> with 18-crown-6 and 2.1 × 10<sup>4</sup> M<sup>−1</sup> with dibenzo-18-crown-6.</p>"
  experiments:
    - {host: "18-crown-6", guest: "thallium", ka: "190000", temperature: "27", technique: "NMR"}
    - {host: "dibenzo-18-crown-6", guest: "thallium", ka: "21000", temperature: "27", technique: "NMR"}

- id: demo-73
  title: "Inclusion complex of carbamazepine"
  body: "<p>An inclusion complex of carbamazepine and HP-β-CD was prepared and characterized. The stoichiometry is 1:1, and the stability constant in aqueous solution at 37 °C is 630 M<sup>−1</sup>.</p>"
  experiments:
    - {host: "HP-β-CD", guest: "carbamazepine", ka: "630", temperature: "37"}

- id: demo-74
  title: "Thermodynamics of choline binding"
  body: "<p>We measured the affinity of SC4A for choline by isothermal titration calorimetry. At 15 °C, K<sub>a</sub> is 64 mM<sup>−1</sup> and the binding enthalpy is −27.4 kJ/mol. Complex formation is enthalpy driven.</p>"
  experiments:
    - {host: "SC4A", guest: "choline", ka: "64000", temperature: "15", technique: "ITC"}

- id: demo-75
  title: "Pillararene complexes of two cationic dyes"
  body: "<p>The water-soluble pillararene WP6 binds safranin T with K<sub>a</sub> = 2.4 × 10<sup>5</sup> M<sup>−1</sup> and pyronin Y with K<sub>a</sub> = 8.1 × 10<sup>4</sup> M<sup>−1</sup>. Both constants were determined by fluorescence titration at 293 K.</p>"
  experiments:
    - {host: "WP6", guest: "safranin T", ka: "240000", temperature: "20", technique: "fluorescence"}
    - {host: "WP6", guest: "pyronin Y", ka: "81000", temperature: "20", technique: "fluorescence"}

- id: demo-76
  title: "NMR study of a dibromoalkane complex"
  body: "<p>A solution of methoxypillar[5]arene in CDCl<sub>3</sub> was titrated with dibromobutane and monitored by <sup>1</sup>H NMR. The chemical shift changes fit a 1:1 model with an association constant of 1350 M<sup>−1</sup>.</p>"
  experiments:
    - {host: "methoxypillar[5]arene", guest: "dibromobutane", ka: "1350", technique: "NMR"}

- id: demo-77
  title: "Temperature dependence of naringenin complexation"
  body: "<p>The interaction between methyl-β-cyclodextrin and naringenin was examined by UV-Vis spectroscopy at two temperatures. The binding constant decreases from 1120 M<sup>−1</sup> at 20 °C to 690 M<sup>−1</sup> at 35 °C.</p>"
  experiments:
    - {host: "methyl-β-cyclodextrin", guest: "naringenin", ka: "1120", temperature: "20", technique: "UV-Vis"}
    - {host: "methyl-β-cyclodextrin", guest: "naringenin", ka: "690", temperature: "35", technique: "UV-Vis"}

- id: demo-78
  title: "Affinity of agmatine for cucurbit[6]uril"
  body: "<p>An association constant of 7.5 × 10<sup>5</sup> M<sup>−1</sup> is reported for the complex of agmatine with CB[6]. ITC measurements were performed in 50 mM sodium acetate buffer at 303 K.</p>"
  experiments:
    - {host: "CB[6]", guest: "agmatine", ka: "750000", temperature: "30", technique: "ITC"}

- id: demo-79
  title: "Determination of a naproxen binding constant"
  body: "<p>Fluorescence spectroscopy was used to study the inclusion of naproxen in β-CD. Samples were equilibrated and measured at 22 °C. A Benesi–Hildebrand plot gave a binding constant of 870 M<sup>−1</sup>.</p>"
  experiments:
    - {host: "β-CD", guest: "naproxen", ka: "870", temperature: "22", technique: "fluorescence"}

- id: demo-80
  title: "Cucurbituril size and amantadine binding"
  body: "<p>Amantadine was titrated into solutions of two cucurbiturils at 25 °C and pH 4.7. Competitive ITC gave association constants of 1.6 × 10<sup>12</sup> M<sup>−1</sup> for CB[7] and 6.8 × 10<sup>8</sup> M<sup>−1</sup> for CB[8].</p>"
  experiments:
    - {host: "CB[7]", guest: "Amantadine", ka: "1600000000000", temperature: "25", technique: "ITC"}
    - {host: "CB[8]", guest: "Amantadine", ka: "680000000", temperature: "25", technique: "ITC"}

- id: demo-81
  title: "Barium complexation by a benzocrown ether"
  body: "<p>In acetonitrile at 24 °C, benzo-15-crown-5 binds barium with an association constant of 5.7 × 10<sup>4</sup> M<sup>−1</sup>. The constant was calculated from UV-Vis titration data and is the mean of three runs.</p>"
  experiments:
    - {host: "benzo-15-crown-5", guest: "barium", ka: "57000", temperature: "24", technique: "UV-Vis"}

- id: demo-82
  title: "Binding of monoamines to a calixarene"
  body: "<p>This note reports association constants for sulfonatocalix[4]arene with dopamine (940 M<sup>−1</sup>) and serotonin (1700 M<sup>−1</sup>). The values refer to aqueous solution at 25 °C, and both complexes have 1:1 stoichiometry.</p>"
  experiments:
    - {host: "sulfonatocalix[4]arene", guest: "dopamine", ka: "940", temperature: "25"}
    - {host: "sulfonatocalix[4]arene", guest: "serotonin", ka: "1700", temperature: "25"}

- id: demo-83
  title: "Complex formation between histamine and pillararene"
  body: "<p>Complex formation between histamine and carboxylatopillar[5]arene was investigated in D<sub>2</sub>O at pD 7.0. NMR titration at 300 K yielded K<sub>a</sub> = (4.6 ± 0.3) × 10<sup>3</sup> M<sup>−1</sup>.</p>"
  experiments:
    - {host: "carboxylatopillar[5]arene", guest: "histamine", ka: "4600", temperature: "27", technique: "NMR"}

- id: demo-84
  title: "Comparison of cyclodextrins as piroxicam hosts"
  body: "<p>Three cyclodextrins were compared as hosts for piroxicam using fluorescence titrations at 25 °C. The association constants for α-CD, β-CD and γ-CD were 35, 190 and 82 M<sup>−1</sup>, respectively.</p>"
  experiments:
    - {host: "α-CD", guest: "piroxicam", ka: "35", temperature: "25", technique: "fluorescence"}
    - {host: "β-CD", guest: "piroxicam", ka: "190", temperature: "25", technique: "fluorescence"}
    - {host: "γ-CD", guest: "piroxicam", ka: "82", temperature: "25", technique: "fluorescence"}

- id: demo-85
  title: "Benzimidazole drugs bound by cucurbit[7]uril"
  body: "<p>We determined the binding constants of two anthelmintic drugs with Q[7] by UV-Vis titration. For albendazole, K<sub>a</sub> is 9.2 × 10<sup>6</sup> M<sup>−1</sup>; for thiabendazole, it is 1.5 × 10<sup>6</sup> M<sup>−1</sup>.</p>"
  experiments:
    - {host: "Q[7]", guest: "albendazole", ka: "9200000", technique: "UV-Vis"}
    - {host: "Q[7]", guest: "thiabendazole", ka: "1500000", technique: "UV-Vis"}

- id: demo-86
  title: "Calorimetric study of deoxycholate inclusion"
  body: "<p>Titration calorimetry shows that deoxycholate binds to γ-cyclodextrin in a 1:1 ratio. The experiment was run at 310 K and gave ΔH = −8.3 kJ/mol and an association constant of 12400 M<sup>−1</sup>.</p>"
  experiments:
    - {host: "γ-cyclodextrin", guest: "deoxycholate", ka: "12400", temperature: "37", technique: "ITC"}

- id: demo-87
  title: "Ammonium ion binding by a crown ether"
  body: "<p>The association constants of anilinium and butylammonium with dicyclohexano-18-crown-6 are 3.3 and 9.5 mM<sup>−1</sup>, respectively. They were measured in deuterated methanol at 23 °C by <sup>1</sup>H NMR titration.</p>"
  experiments:
    - {host: "dicyclohexano-18-crown-6", guest: "anilinium", ka: "3300", temperature: "23", technique: "NMR"}
    - {host: "dicyclohexano-18-crown-6", guest: "butylammonium", ka: "9500", temperature: "23", technique: "NMR"}

- id: demo-88
  title: "Interaction of rhodamine B with a calixarene"
  body: "<p>Addition of SC8A quenches the fluorescence of rhodamine B in citrate buffer (pH 6.0). Analysis of the titration curve at 28 °C gives a 1:1 association constant of 2.9 × 10<sup>4</sup> M<sup>−1</sup>.</p>"
  experiments:
    - {host: "SC8A", guest: "rhodamine B", ka: "29000", temperature: "28", technique: "fluorescence"}

- id: demo-89
  title: "Paraben binding to hydroxypropyl cyclodextrin"
  body: "<p>ITC experiments were performed at 20 °C with hydroxypropyl-β-cyclodextrin as the host. Binding of methylparaben (K<sub>a</sub> = 920 M<sup>−1</sup>) is weaker than that of butylparaben (K<sub>a</sub> = 3850 M<sup>−1</sup>).</p>"
  experiments:
    - {host: "hydroxypropyl-β-cyclodextrin", guest: "methylparaben", ka: "920", temperature: "20", technique: "ITC"}
    - {host: "hydroxypropyl-β-cyclodextrin", guest: "butylparaben", ka: "3850", temperature: "20", technique: "ITC"}

- id: demo-90
  title: "Spectrophotometric study of diquat binding"
  body: "<p>The equilibrium constant for inclusion of diquat in cucurbit[8]uril was found to be 5.1 × 10<sup>4</sup> M<sup>−1</sup>. It was obtained from UV-Vis absorption titrations in pure water at 26 °C.</p>"
  experiments:
    - {host: "cucurbit[8]uril", guest: "diquat", ka: "51000", temperature: "26", technique: "UV-Vis"}
