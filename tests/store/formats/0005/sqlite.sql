BEGIN TRANSACTION;
CREATE TABLE biasmon_acknowledgement (
	id INTEGER NOT NULL, 
	event_id INTEGER NOT NULL, 
	noted_at DATETIME NOT NULL, 
	noted_by TEXT NOT NULL, 
	note TEXT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(event_id) REFERENCES biasmon_event (id)
);
INSERT INTO "biasmon_acknowledgement" VALUES(1,1,'2026-12-29 16:17:12.990003','risk','Seen.');
CREATE TABLE biasmon_alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT biasmon_alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "biasmon_alembic_version" VALUES('0005');
CREATE TABLE biasmon_base (
	series_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	until DATETIME NOT NULL, 
	state TEXT, 
	PRIMARY KEY (series_id), 
	FOREIGN KEY(series_id) REFERENCES biasmon_series (id)
);
CREATE TABLE biasmon_baseline (
	id INTEGER NOT NULL, 
	monitor TEXT NOT NULL, 
	accepted_at DATETIME NOT NULL, 
	accepted_by TEXT, 
	reason TEXT NOT NULL, 
	replaces TEXT NOT NULL, 
	period_start DATETIME, 
	period_end DATETIME, 
	series_id INTEGER, 
	first_position INTEGER, 
	last_position INTEGER, 
	path TEXT, 
	extraction_fingerprint TEXT, 
	cube TEXT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(series_id) REFERENCES biasmon_series (id)
);
INSERT INTO "biasmon_baseline" VALUES(1,'loans','2026-12-29 16:17:13.676128','risk','The typical day.','56c7a0b157e6aa25','2024-01-02 00:00:00.000000','2024-01-03 00:00:00.000000',1,1,1,NULL,NULL,NULL);
CREATE TABLE biasmon_checkpoint (
	series_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	state TEXT NOT NULL, 
	PRIMARY KEY (series_id, position), 
	FOREIGN KEY(series_id) REFERENCES biasmon_series (id)
);
INSERT INTO "biasmon_checkpoint" VALUES(2,0,'{"roster":{"g":["a","d"]},"detectors":[[["limit","g","d","DI"],"DI",-1,[0.6915642104732289,0.44928468457567133,0.1572061776744015,0.009091692421387144,6.446756315085709e-08],false,609.7560975609755]],"noise":[[["limit","g","d","DI"],"DI",[[[],[0.000394],0.12,1,[0.0,0.0,1.0]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],1.0]]],"habits":[[1704110400.0,1704196800.0,{"valid":[2000,2000],"decision 0":[1200,2000],"decision 1":[800,2000],"a known g":[2000,2000],"largest g":[1000,2000],"g = \"a\"":[1000,2000],"g = \"d\"":[1000,2000]}]],"memory":[[["data","","","VANISHED_DECISION"],[1200.0,800.0,0,0]],[["data","g","","ATTRIBUTE_COVERAGE"],[1200.0,1200.0,800.0,800.0,0.0,0.0]],[["data","g","a","VANISHED_GROUP"],[1000,0]],[["data","g","d","VANISHED_GROUP"],[1000,0]]],"firing":[],"last_end":"2024-01-02T12:00:00+00:00"}');
INSERT INTO "biasmon_checkpoint" VALUES(2,1,'{"roster":{"g":["a","d"]},"detectors":[[["limit","g","d","DI"],"DI",-1,[2.39277566085531,5.37849240568321,22.52928967139513,186.72416074876415,2980.9579870417283],false,609.7560975609755]],"noise":[[["limit","g","d","DI"],"DI",[[[-0.4],[0.000394,0.000391],-0.27999999999999997,2,[0.15183860430659285,0.15183860430659285,0.000394]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],2.414213562373095]]],"habits":[[1704110400.0,1704196800.0,{"valid":[2000,2000],"decision 0":[1200,2000],"decision 1":[800,2000],"a known g":[2000,2000],"largest g":[1000,2000],"g = \"a\"":[1000,2000],"g = \"d\"":[1000,2000]}],[1704196800.0,1704369600.0,{"valid":[2000,2000],"decision 0":[800,2000],"decision 1":[1200,2000],"a known g":[2000,2000],"largest g":[1000,2000],"g = \"a\"":[1000,2000],"g = \"d\"":[1000,2000]}]],"memory":[[["data","","","VANISHED_DECISION"],[2000.0,2000.0,0,0]],[["data","g","","ATTRIBUTE_COVERAGE"],[2000.0,2000.0,2000.0,2000.0,0.0,0.0]],[["data","g","a","VANISHED_GROUP"],[2000,0]],[["data","g","d","VANISHED_GROUP"],[2000,0]]],"firing":[],"last_end":"2024-01-04T12:00:00+00:00"}');
INSERT INTO "biasmon_checkpoint" VALUES(1,0,'{"roster":{"g":["a","d"],"guessed":["a","d"]},"detectors":[[["limit","g","d","DI"],"DI",-1,[0.5901262956820515,0.3271497018494977,0.08335265488459005,0.002555903145719112,3.5794174600653203e-09],false,339.36651583710403],[["limit","g","d","EO"],"TPR_GAP",-1,[0.8983561126104955,0.7581473987991101,0.4476449382042395,0.07371788627725674,6.902880060559102e-05],false,181.80900409276944],[["limit","g","d","EO"],"TPR_GAP",1,[0.649809834005265,0.39666981526536327,0.1225419219103528,0.005524269951801008,8.138585990243022e-08],false,181.80900409276944],[["limit","g","d","EO"],"FPR_GAP",-1,[0.9036555696038978,0.7671184961416099,0.4583015098256997,0.07726949858896151,8.94157939469382e-05],false,90.91553133514986],[["limit","g","d","EO"],"FPR_GAP",1,[0.7004195611933195,0.4608643639168984,0.1654141414711414,0.01006585774593719,7.29749962212415e-07],false,90.91553133514986],[["limit","guessed","d","DI"],"DI",-1,[0.5931774258775155,0.33054137165576947,0.08508990317179023,0.0026635544357404084,1.1425392542333439e-08],false,189.2191210178844],[["limit","guessed","d","EO"],"TPR_GAP",-1,[0.9506777070892071,0.8490303497447628,0.5614005185716789,0.11594476295756857,0.0002316932633843357],false,101.88608509731768],[["limit","guessed","d","EO"],"TPR_GAP",1,[0.6570350221786956,0.4055399412865053,0.1280836359165758,0.006035215928625744,1.9635028367792004e-07],false,101.88608509731768],[["limit","guessed","d","EO"],"FPR_GAP",-1,[0.9471700887256145,0.8427767467089413,0.5531608919592252,0.11256631640972461,0.00022284558556680462],false,50.94862242837029],[["limit","guessed","d","EO"],"FPR_GAP",1,[0.7178622686761638,0.4841041984499924,0.18251731773460853,0.012255010103908344,1.620017726868137e-06],false,50.94862242837029]],"noise":[[["limit","g","d","DI"],"DI",[[[],[0.000684],0.18666666666666668,1,[0.0,0.0,1.0]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],1.0]],[["limit","g","d","EO"],"TPR_GAP",[[[],[0.00127],0.03213572854291413,1,[0.0,0.0,1.0]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],1.0]],[["limit","g","d","EO"],"FPR_GAP",[[[],[0.00254],0.03574297188755027,1,[0.0,0.0,1.0]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],1.0]],[["drift","g","d","DPPL"],"DPPL",[[[],[0.00085],0.01508399097998303,1,[0.0,0.0,1.0]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],1.0]],[["limit","guessed","d","DI"],"DI",[[[],[0.00123],0.20666666666666667,1,[0.0,0.0,1.0]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],1.0]],[["limit","guessed","d","EO"],"TPR_GAP",[[[],[0.00227],0.00951394825504015,1,[0.0,0.0,1.0]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],1.0]],[["limit","guessed","d","EO"],"FPR_GAP",[[[],[0.00453],0.014322614419046364,1,[0.0,0.0,1.0]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],1.0]],[["drift","guessed","d","DPPL"],"DPPL",[[[],[0.00151],0.013222274080827878,1,[0.0,0.0,1.0]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],1.0]]],"habits":[[1704067200.0,1704153600.0,{"valid":[1100,1100],"decision 0":[700,1100],"decision 1":[400,1100],"a known g":[1100,1100],"largest g":[600,1100],"g = \"a\"":[500,1100],"g = \"d\"":[600,1100],"a known guessed":[1100,1100],"largest guessed":[587.5,1100.0],"guessed = \"a\"":[512.5,1100.0],"guessed = \"d\"":[587.5,1100.0],"an outcome":[1100,1100],"outcome 0":[733,1100],"outcome 1":[367,1100]}]],"memory":[[["data","","","VANISHED_DECISION"],[700.0,400.0,0,0]],[["data","g","","ATTRIBUTE_COVERAGE"],[700.0,700.0,400.0,400.0,0.0,0.0]],[["data","g","a","VANISHED_GROUP"],[500,0]],[["data","g","d","VANISHED_GROUP"],[600,0]],[["data","guessed","","ATTRIBUTE_COVERAGE"],[700.0,700.0,400.0,400.0,0.0,0.0]],[["data","guessed","a","VANISHED_GROUP"],[512.5,0]],[["data","guessed","d","VANISHED_GROUP"],[587.5,0]],[["data","","","OUTCOME_COVERAGE"],[700.0,700.0,400.0,400.0,0.0,0.0]],[["data","","","VANISHED_OUTCOME"],[733.0,367.0,0,0]]],"firing":[],"last_end":"2024-01-02T00:00:00+00:00"}');
INSERT INTO "biasmon_checkpoint" VALUES(1,2,'{"roster":{"g":["a","d"],"guessed":["a","d"]},"detectors":[[["limit","g","d","DI"],"DI",-1,[1.9951077268326771,3.7392912742015496,511.0,511.0,2980.9579870417283],true,304.87804878048775],[["limit","g","d","EO"],"TPR_GAP",-1,[0.31085567811539855,0.09077666098404813,0.006417631670150004,1.515148128590481e-05,2.4206200899689764e-14],false,166.5],[["limit","g","d","EO"],"TPR_GAP",1,[1.9251893219719687,3.4817972929635372,9.441333661883698,32.792325056872315,442.6557343469615],false,166.5],[["limit","g","d","EO"],"FPR_GAP",-1,[0.3783211556604069,0.1344552765128767,0.014079332968959852,7.292386491183373e-05,7.813187952566551e-12],false,83.5],[["limit","g","d","EO"],"FPR_GAP",1,[1.7127395105712688,2.7557462666870194,5.914320221128645,12.868122544114708,13.96318299011894],false,83.5],[["limit","guessed","d","DI"],"DI",-1,[2.336914839344936,5.130295344047417,511.0,511.0,2980.9579870417283],true,144.81707317073167],[["limit","guessed","d","EO"],"TPR_GAP",-1,[0.30248904741477434,0.0859559418457791,0.005754110349041265,1.2180409537488339e-05,1.3707661976667899e-13],false,79.08749999999998],[["limit","guessed","d","EO"],"TPR_GAP",1,[2.164424824249152,4.400901085561654,15.0837593346548,83.69985528497004,1007.5026409859723],false,79.08749999999998],[["limit","guessed","d","EO"],"FPR_GAP",-1,[0.3902575895446498,0.14307353591302488,0.01594208059483737,9.349653558047885e-05,4.434477375769068e-11],false,39.662499999999994],[["limit","guessed","d","EO"],"FPR_GAP",1,[1.8181985319584064,3.105554823626185,7.511121382181546,20.754633985044435,19.17064670245593],false,39.662499999999994],[["drift","g","d","DPPL"],"DPPL",-1,[0.20761080444935098,0.0404908130455873,0.0012768485107732175,5.997693478266015e-07,7.146971128458272e-19],false,250.0],[["drift","g","d","DPPL"],"DPPL",1,[1.515679551854919,2.1580990719730893,3.6271802286167105,4.839982474637726,6.066789690477887],false,250.0],[["drift","guessed","d","DPPL"],"DPPL",-1,[0.1936179993601475,0.035216650835679736,0.0009658784631237451,3.43202531745999e-07,7.181373027630542e-18],false,118.74999999999996],[["drift","guessed","d","DPPL"],"DPPL",1,[1.7999692886850052,3.0435944622039655,7.214395548535626,19.14720636610209,60.160278793728615],false,118.74999999999996]],"noise":[[["limit","g","d","DI"],"DI",[[[-0.0667,-0.4],[0.000684,0.000788,0.000782],-0.27999999999999997,3,[0.15061917573516428,0.15061917573516428,0.000782]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],3.0]],[["limit","g","d","EO"],"TPR_GAP",[[[0.0697,0.398],[0.00127,0.00143,0.00144],0.49939939939939937,3,[0.14705566232863457,0.14705566232863457,0.00143]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],3.0]],[["limit","g","d","EO"],"FPR_GAP",[[[0.0606,0.405],[0.00254,0.00286,0.00286],0.5011976047904191,3,[0.1479391591068949,0.1479391591068949,0.00286]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],3.0]],[["drift","g","d","DPPL"],"DPPL",[[[0.0667,0.4],[0.00085,0.000954,0.000959],0.48175065764664965,3,[0.15007860430659287,0.15007860430659287,0.000954]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],3.0]],[["limit","guessed","d","DI"],"DI",[[[-0.0867,-0.52],[0.00123,0.0014,0.00165],-0.4000000000000001,3,[0.2542999441352848,0.2542999441352848,0.0014]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],3.0]],[["limit","guessed","d","EO"],"TPR_GAP",[[[0.0929,0.53],[0.00227,0.00254,0.00303],0.6325325325325325,3,[0.2607627579000478,0.2607627579000478,0.00254]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],3.0]],[["limit","guessed","d","EO"],"FPR_GAP",[[[0.0809,0.54],[0.00453,0.00508,0.00604],0.6349301397205589,3,[0.26301691777733693,0.26301691777733693,0.00508]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],3.0]],[["drift","guessed","d","DPPL"],"DPPL",[[[0.0889,0.533],[0.00151,0.00169,0.00202],0.6354444963030502,3,[0.26648520023570504,0.26648520023570504,0.00169]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],3.0]]],"habits":[[1704067200.0,1704153600.0,{"valid":[1100,1100],"decision 0":[700,1100],"decision 1":[400,1100],"a known g":[1100,1100],"largest g":[600,1100],"g = \"a\"":[500,1100],"g = \"d\"":[600,1100],"a known guessed":[1100,1100],"largest guessed":[587.5,1100.0],"guessed = \"a\"":[512.5,1100.0],"guessed = \"d\"":[587.5,1100.0],"an outcome":[1100,1100],"outcome 0":[733,1100],"outcome 1":[367,1100]}],[1704153600.0,1704240000.0,{"valid":[1000,1000],"decision 0":[600,1000],"decision 1":[400,1000],"a known g":[1000,1000],"largest g":[500,1000],"g = \"a\"":[500,1000],"g = \"d\"":[500,1000],"a known guessed":[1000,1000],"largest guessed":[500.0,1000.0],"guessed = \"a\"":[500.0,1000.0],"guessed = \"d\"":[500.0,1000.0],"an outcome":[1000,1000],"outcome 0":[667,1000],"outcome 1":[333,1000]}],[1704240000.0,1704326400.0,{"valid":[1000,1000],"decision 0":[400,1000],"decision 1":[600,1000],"a known g":[1000,1000],"largest g":[500,1000],"g = \"a\"":[500,1000],"g = \"d\"":[500,1000],"a known guessed":[1000,1000],"largest guessed":[500.0,1000.0],"guessed = \"a\"":[500.0,1000.0],"guessed = \"d\"":[500.0,1000.0],"an outcome":[1000,1000],"outcome 0":[666,1000],"outcome 1":[334,1000]}]],"memory":[[["data","","","VANISHED_DECISION"],[1000.0,1000.0,0,0]],[["data","g","","ATTRIBUTE_COVERAGE"],[1000.0,1000.0,1000.0,1000.0,0.0,0.0]],[["data","g","a","VANISHED_GROUP"],[1000,0]],[["data","g","d","VANISHED_GROUP"],[1000,0]],[["data","guessed","","ATTRIBUTE_COVERAGE"],[1000.0,1000.0,1000.0,1000.0,0.0,0.0]],[["data","guessed","a","VANISHED_GROUP"],[1000.0,0]],[["data","guessed","d","VANISHED_GROUP"],[1000.0,0]],[["data","","","OUTCOME_COVERAGE"],[1000.0,1000.0,1000.0,1000.0,0.0,0.0]],[["data","","","VANISHED_OUTCOME"],[1333.0,667.0,0,0]]],"firing":[[["limit","g","d","DI"],[0.3333333333333333,0.8,"DI for g = d against a is 0.333; the evidence so far puts it below the limit of 0.8."]],[["limit","guessed","d","DI"],[0.2,0.8,"DI for guessed (inferred) = d against a is 0.200; the evidence so far puts it below the limit of 0.8."]]],"last_end":"2024-01-04T00:00:00+00:00"}');
INSERT INTO "biasmon_checkpoint" VALUES(1,3,'{"roster":{"g":["a","d"],"guessed":["a","d"]},"detectors":[[["limit","g","d","DI"],"DI",-1,[2.3148595646467913,4.728925666830271,636.4930449612735,291.6566900791816,17.7860706450385],true,304.87804878048775],[["limit","g","d","EO"],"TPR_GAP",-1,[0.31085567811539855,0.09077666098404813,0.006417631670150004,1.515148128590481e-05,2.4206200899689764e-14],false,166.5],[["limit","g","d","EO"],"TPR_GAP",1,[1.9251893219719687,3.4817972929635372,9.441333661883698,32.792325056872315,442.6557343469615],false,166.5],[["limit","g","d","EO"],"FPR_GAP",-1,[0.3783211556604069,0.1344552765128767,0.014079332968959852,7.292386491183373e-05,7.813187952566551e-12],false,83.5],[["limit","g","d","EO"],"FPR_GAP",1,[1.7127395105712688,2.7557462666870194,5.914320221128645,12.868122544114708,13.96318299011894],false,83.5],[["limit","guessed","d","DI"],"DI",-1,[2.7171480824303877,6.5153808239984725,641.8627243598514,296.5984849044633,18.393906891106564],true,144.81707317073167],[["limit","guessed","d","EO"],"TPR_GAP",-1,[0.30248904741477434,0.0859559418457791,0.005754110349041265,1.2180409537488339e-05,1.3707661976667899e-13],false,79.08749999999998],[["limit","guessed","d","EO"],"TPR_GAP",1,[2.164424824249152,4.400901085561654,15.0837593346548,83.69985528497004,1007.5026409859723],false,79.08749999999998],[["limit","guessed","d","EO"],"FPR_GAP",-1,[0.3902575895446498,0.14307353591302488,0.01594208059483737,9.349653558047885e-05,4.434477375769068e-11],false,39.662499999999994],[["limit","guessed","d","EO"],"FPR_GAP",1,[1.8181985319584064,3.105554823626185,7.511121382181546,20.754633985044435,19.17064670245593],false,39.662499999999994],[["drift","g","d","DPPL"],"DPPL",-1,[0.44970192090582806,0.18997921123232134,0.028108556288206334,0.0002906582122337019,1.5473454006702812e-09],false,250.0],[["drift","g","d","DPPL"],"DPPL",1,[1.1363458129236388,1.1395521946434084,0.7876281014832592,0.08395632919012509,3.3434922260831335e-05],false,250.0],[["drift","guessed","d","DPPL"],"DPPL",-1,[0.4806232164622872,0.21700317391730015,0.036674022864481806,0.0004947919450379384,4.484017658580132e-09],false,118.74999999999996],[["drift","guessed","d","DPPL"],"DPPL",1,[1.3829094733021643,1.6877211508985621,1.7276435585626881,0.4039422932348699,0.0004904104657562772],false,118.74999999999996]],"noise":[[["limit","g","d","DI"],"DI",[[[-0.0667,-0.4,0.0],[0.000684,0.000788,0.000782,0.000782],-0.27999999999999997,4,[0.15061917573516428,0.15061917573516428,0.000782]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],4.0]],[["limit","g","d","EO"],"TPR_GAP",[[[0.0697,0.398],[0.00127,0.00143,0.00144],0.49939939939939937,3,[0.14705566232863457,0.14705566232863457,0.00143]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],3.0]],[["limit","g","d","EO"],"FPR_GAP",[[[0.0606,0.405],[0.00254,0.00286,0.00286],0.5011976047904191,3,[0.1479391591068949,0.1479391591068949,0.00286]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],3.0]],[["drift","g","d","DPPL"],"DPPL",[[[0.0667,0.4,0.0],[0.00085,0.000954,0.000959,0.000959],0.48175065764664965,4,[0.15006289002087855,0.15006289002087855,0.000959]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],4.0]],[["limit","guessed","d","DI"],"DI",[[[-0.0867,-0.52,-5.55e-17],[0.00123,0.0014,0.00165,0.00165],-0.40000000000000013,4,[0.2535142298495705,0.2535142298495705,0.00165]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],4.0]],[["limit","guessed","d","EO"],"TPR_GAP",[[[0.0929,0.53],[0.00227,0.00254,0.00303],0.6325325325325325,3,[0.2607627579000478,0.2607627579000478,0.00254]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],3.0]],[["limit","guessed","d","EO"],"FPR_GAP",[[[0.0809,0.54],[0.00453,0.00508,0.00604],0.6349301397205589,3,[0.26301691777733693,0.26301691777733693,0.00508]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],3.0]],[["drift","guessed","d","DPPL"],"DPPL",[[[0.0889,0.533,-1.11e-16],[0.00151,0.00169,0.00202,0.00202],0.6354444963030501,4,[0.2654480573785622,0.2654480573785622,0.00202]],[[],[],0.0,0,[0.0,0.0,1.0]],[0.0,0.0,0.0,0.0],4.0]]],"habits":[[1704067200.0,1704153600.0,{"valid":[1100,1100],"decision 0":[700,1100],"decision 1":[400,1100],"a known g":[1100,1100],"largest g":[600,1100],"g = \"a\"":[500,1100],"g = \"d\"":[600,1100],"a known guessed":[1100,1100],"largest guessed":[587.5,1100.0],"guessed = \"a\"":[512.5,1100.0],"guessed = \"d\"":[587.5,1100.0],"an outcome":[1100,1100],"outcome 0":[733,1100],"outcome 1":[367,1100]}],[1704153600.0,1704240000.0,{"valid":[1000,1000],"decision 0":[600,1000],"decision 1":[400,1000],"a known g":[1000,1000],"largest g":[500,1000],"g = \"a\"":[500,1000],"g = \"d\"":[500,1000],"a known guessed":[1000,1000],"largest guessed":[500.0,1000.0],"guessed = \"a\"":[500.0,1000.0],"guessed = \"d\"":[500.0,1000.0],"an outcome":[1000,1000],"outcome 0":[667,1000],"outcome 1":[333,1000]}],[1704240000.0,1704326400.0,{"valid":[1000,1000],"decision 0":[400,1000],"decision 1":[600,1000],"a known g":[1000,1000],"largest g":[500,1000],"g = \"a\"":[500,1000],"g = \"d\"":[500,1000],"a known guessed":[1000,1000],"largest guessed":[500.0,1000.0],"guessed = \"a\"":[500.0,1000.0],"guessed = \"d\"":[500.0,1000.0],"an outcome":[1000,1000],"outcome 0":[666,1000],"outcome 1":[334,1000]}],[1704326400.0,1704412800.0,{"valid":[1000,1000],"decision 0":[400,1000],"decision 1":[600,1000],"a known g":[1000,1000],"largest g":[500,1000],"g = \"a\"":[500,1000],"g = \"d\"":[500,1000],"a known guessed":[1000,1000],"largest guessed":[500.0,1000.0],"guessed = \"a\"":[500.0,1000.0],"guessed = \"d\"":[500.0,1000.0]}]],"memory":[[["data","","","VANISHED_DECISION"],[1400.0,1600.0,0,0]],[["data","g","","ATTRIBUTE_COVERAGE"],[1400.0,1400.0,1600.0,1600.0,0.0,0.0]],[["data","g","a","VANISHED_GROUP"],[1500,0]],[["data","g","d","VANISHED_GROUP"],[1500,0]],[["data","guessed","","ATTRIBUTE_COVERAGE"],[1400.0,1400.0,1600.0,1600.0,0.0,0.0]],[["data","guessed","a","VANISHED_GROUP"],[1500.0,0]],[["data","guessed","d","VANISHED_GROUP"],[1500.0,0]],[["data","","","OUTCOME_COVERAGE"],[1000.0,1000.0,1000.0,1000.0,0.0,0.0]],[["data","","","VANISHED_OUTCOME"],[1333.0,667.0,0,0]]],"firing":[[["limit","g","d","DI"],[0.3333333333333333,0.8,"DI for g = d against a is 0.333; the evidence so far puts it below the limit of 0.8."]],[["limit","guessed","d","DI"],[0.2,0.8,"DI for guessed (inferred) = d against a is 0.200; the evidence so far puts it below the limit of 0.8."]]],"last_end":"2024-01-05T00:00:00+00:00"}');
CREATE TABLE biasmon_definition (
	fingerprint TEXT NOT NULL, 
	document TEXT NOT NULL, 
	PRIMARY KEY (fingerprint)
);
INSERT INTO "biasmon_definition" VALUES('2cd87dc0424c83fb','{"every":"day","source_timezone":null,"start":null,"time":"at","timezone":"UTC"}');
INSERT INTO "biasmon_definition" VALUES('1972bd5fd5b94e54','{"attributes":null,"decision":{"column":"decision","favorable":["1"]},"discover":{"missing":"unknown"},"facets":{"g":{"reference":"a"},"guessed":{"probabilities":{"a":"p_a","d":"others"},"reference":"a"}},"features":["area"],"intersections":[],"log":null,"outcome":{"column":"repaid","favorable":["1"]},"person":"id","score":"score","segments":["version"],"source":{"id":"id","time":"at"},"strata":"product"}');
INSERT INTO "biasmon_definition" VALUES('ebb73cfc388560f7','{"baseline":{"windows":2},"corrected":["guessed"],"data":{"coverage_drop":0.05,"invalid_decisions":0.01,"shrinkage":0.02},"false_alarms_per_year":10.0,"limits":{"DI":{"min":"0.8"},"EO":{"max":"0.1"}},"matures_after":86400.0,"metrics":["DI","DPPL","EO","CDDPL","MCNEMAR","SMD"],"missing":"unknown","tolerance":{"DPPL":"0.02"}}');
INSERT INTO "biasmon_definition" VALUES('faba86fc90745095','{"id":"id","log":null,"rows":2000,"source_timezone":null,"start":null,"time":"at"}');
INSERT INTO "biasmon_definition" VALUES('b29661599f0263eb','{"attributes":null,"decision":{"column":"decision","favorable":["1"]},"facets":{"g":{}},"features":[],"intersections":[],"log":null,"outcome":null,"segments":[],"source":{"id":"id","time":"at"},"strata":null}');
INSERT INTO "biasmon_definition" VALUES('c0a6dc82f48c9683','{"baseline":null,"data":{"coverage_drop":0.05,"invalid_decisions":0.01,"shrinkage":0.02},"false_alarms_per_year":0.05,"limits":{"DI":{"min":"0.8"},"EO":{"max":"0.1"}},"matures_after":0.0,"metrics":["DI"],"missing":null,"tolerance":null}');
CREATE TABLE biasmon_event (
	id INTEGER NOT NULL, 
	monitor TEXT NOT NULL, 
	scan_number INTEGER NOT NULL, 
	revision_id INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	facet TEXT NOT NULL, 
	group_name TEXT NOT NULL, 
	metric TEXT NOT NULL, 
	state TEXT NOT NULL, 
	value DOUBLE, 
	limit_value DOUBLE, 
	message TEXT NOT NULL, 
	cause TEXT NOT NULL, 
	historical BOOLEAN NOT NULL, 
	inferred BOOLEAN NOT NULL, 
	order_time DATETIME NOT NULL, 
	order_position INTEGER NOT NULL, 
	leading_cause TEXT, 
	explanation TEXT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(revision_id) REFERENCES biasmon_revision (id)
);
INSERT INTO "biasmon_event" VALUES(1,'loans',1,3,'limit','g','d','DI','firing',3.33333333333333314829e-01,0.8,'DI for g = d against a is 0.333; the evidence so far puts it below the limit of 0.8.','backfill',1,0,'2024-01-04 00:00:00.000000',2,'Leading cause: version = "v2", which is new. How people were treated there accounts for -0.667 of the -0.667 change in DI.','{"facet": "g", "inferred": false, "group": "d", "reference": "a", "metric": "DPPL", "before": {"from": "2024-01-01T00:00:00+00:00", "to": "2024-01-03T00:00:00+00:00", "value": 0.0, "n_group": 1000, "n_reference": 1000, "baseline": true}, "after": {"from": "2024-01-03T00:00:00+00:00", "to": "2024-01-04T00:00:00+00:00", "value": 0.4, "n_group": 500, "n_reference": 500}, "change": 0.39999999999999997, "low": 0.32983246235253205, "high": 0.4701675376474679, "p_value": 5.524885252851198e-29, "began": {"at": "2024-01-03T00:00:00+00:00", "earliest": "2024-01-03T00:00:00+00:00", "latest": "2024-01-03T00:00:00+00:00"}, "stands_out": true, "leading_cause": "Leading cause: version = \"v2\", which is new. How people were treated there accounts for -0.667 of the -0.667 change in DI.", "simpson": [], "sentences": ["DPPL for g = \"d\" against \"a\" went from 0.000 (the baseline, 2024-01-01 to 2024-01-02) to 0.400 (2024-01-03): a change of +0.400, give or take 0.070.", "The group''s favorable rate went from 60.0% to 20.0%, and the reference''s from 60.0% to 60.0%.", "So DI went from 1.000 to 0.333.", "The change began in the window of 2024-01-03.", "Leading cause: version = \"v2\", which is new. How people were treated there accounts for -0.667 of the -0.667 change in DI."], "parts": [{"dimension": "version", "segment": "v2", "mix": 0.0, "rate": 0.39999999999999997, "stands_out": true, "new": true, "gap_before": null, "gap_after": 0.4, "n_before": 0, "n_after": 500}, {"dimension": "product", "segment": "0", "mix": 0.0, "rate": 0.19999999999999998, "stands_out": false, "new": false, "gap_before": 0.0, "gap_after": 0.4, "n_before": 500, "n_after": 250}, {"dimension": "product", "segment": "1", "mix": 0.0, "rate": 0.19999999999999998, "stands_out": false, "new": false, "gap_before": 0.0, "gap_after": 0.4, "n_before": 500, "n_after": 250}, {"dimension": "version", "segment": "v1", "mix": 0.0, "rate": 0.0, "stands_out": false, "new": false, "gap_before": 0.0, "gap_after": null, "n_before": 1000, "n_after": 0}]}');
INSERT INTO "biasmon_event" VALUES(2,'loans',1,3,'limit','guessed','d','DI','firing',0.2,0.8,'DI for guessed (inferred) = d against a is 0.200; the evidence so far puts it below the limit of 0.8.','backfill',1,1,'2024-01-04 00:00:00.000000',2,'Leading cause: version = "v2", which is new. How people were treated there accounts for -0.800 of the -0.800 change in DI.','{"facet": "guessed", "inferred": true, "group": "d", "reference": "a", "metric": "DPPL", "before": {"from": "2024-01-01T00:00:00+00:00", "to": "2024-01-03T00:00:00+00:00", "value": 0.0, "n_group": 562, "n_reference": 562, "baseline": true}, "after": {"from": "2024-01-03T00:00:00+00:00", "to": "2024-01-04T00:00:00+00:00", "value": 0.5333333333333333, "n_group": 237, "n_reference": 237}, "change": 0.5333333333333333, "low": 0.43959935535978456, "high": 0.6270673113068821, "p_value": 7.007516893074098e-29, "began": {"at": "2024-01-03T00:00:00+00:00", "earliest": "2024-01-03T00:00:00+00:00", "latest": "2024-01-03T00:00:00+00:00"}, "stands_out": true, "leading_cause": "Leading cause: version = \"v2\", which is new. How people were treated there accounts for -0.800 of the -0.800 change in DI.", "simpson": [], "sentences": ["DPPL for guessed (inferred) = \"d\" against \"a\" went from 0.000 (the baseline, 2024-01-01 to 2024-01-02) to 0.533 (2024-01-03): a change of +0.533, give or take 0.094.", "The group''s favorable rate went from 60.0% to 13.3%, and the reference''s from 60.0% to 66.7%.", "So DI went from 1.000 to 0.200.", "The change began in the window of 2024-01-03.", "Leading cause: version = \"v2\", which is new. How people were treated there accounts for -0.800 of the -0.800 change in DI."], "parts": [{"dimension": "version", "segment": "v2", "mix": 0.0, "rate": 0.5333333333333333, "stands_out": true, "new": true, "gap_before": null, "gap_after": 0.5333333333333333, "n_before": 0, "n_after": 237}, {"dimension": "product", "segment": "0", "mix": 0.0, "rate": 0.2666666666666667, "stands_out": false, "new": false, "gap_before": 0.0, "gap_after": 0.5333333333333334, "n_before": 281, "n_after": 119}, {"dimension": "product", "segment": "1", "mix": 0.0, "rate": 0.2666666666666667, "stands_out": false, "new": false, "gap_before": 0.0, "gap_after": 0.5333333333333334, "n_before": 281, "n_after": 119}, {"dimension": "version", "segment": "v1", "mix": 0.0, "rate": 0.0, "stands_out": false, "new": false, "gap_before": 0.0, "gap_after": null, "n_before": 562, "n_after": 0}]}');
INSERT INTO "biasmon_event" VALUES(3,'loans',2,3,'drift','guessed','d','DPPL','firing',5.33333333333333325931e-01,2.80991889616565258813e-02,'DPPL for guessed (inferred) = d against a is 0.533; the evidence so far puts it above 0.028, the edge of the range around its baseline of -0.048.','revision',0,1,'2024-01-04 00:00:00.000000',2,'Leading cause: version = "v2", which is new. How people were treated there accounts for +0.582 of the +0.582 change in DPPL.','{"facet": "guessed", "inferred": true, "group": "d", "reference": "a", "metric": "DPPL", "before": {"from": "2024-01-01T00:00:00+00:00", "to": "2024-01-03T00:00:00+00:00", "value": -0.04848484848484841, "n_group": 610, "n_reference": 568, "baseline": true}, "after": {"from": "2024-01-03T00:00:00+00:00", "to": "2024-01-04T00:00:00+00:00", "value": 0.5333333333333333, "n_group": 237, "n_reference": 237}, "change": 0.5818181818181817, "low": 0.4891684177697589, "high": 0.6744679458666044, "p_value": 8.192792089926492e-35, "began": {"at": "2024-01-03T00:00:00+00:00", "earliest": "2024-01-03T00:00:00+00:00", "latest": "2024-01-03T00:00:00+00:00"}, "stands_out": true, "leading_cause": "Leading cause: version = \"v2\", which is new. How people were treated there accounts for +0.582 of the +0.582 change in DPPL.", "simpson": [], "sentences": ["DPPL for guessed (inferred) = \"d\" against \"a\" went from -0.048 (the baseline, 2024-01-01 to 2024-01-02) to 0.533 (2024-01-03): a change of +0.582, give or take 0.093.", "The group''s favorable rate went from 64.2% to 13.3%, and the reference''s from 59.4% to 66.7%.", "The change began in the window of 2024-01-03.", "Leading cause: version = \"v2\", which is new. How people were treated there accounts for +0.582 of the +0.582 change in DPPL."], "parts": [{"dimension": "version", "segment": "v2", "mix": 0.0, "rate": 0.5818181818181817, "stands_out": true, "new": true, "gap_before": null, "gap_after": 0.5333333333333333, "n_before": 0, "n_after": 237}, {"dimension": "product", "segment": "1", "mix": 0.0, "rate": 0.2909090909090909, "stands_out": false, "new": false, "gap_before": -0.04848484848484841, "gap_after": 0.5333333333333334, "n_before": 284, "n_after": 119}, {"dimension": "product", "segment": "0", "mix": 0.0, "rate": 0.29090909090909084, "stands_out": false, "new": false, "gap_before": -0.04848484848484841, "gap_after": 0.5333333333333334, "n_before": 284, "n_after": 119}, {"dimension": "version", "segment": "v1", "mix": 0.0, "rate": 0.0, "stands_out": false, "new": false, "gap_before": -0.04848484848484841, "gap_after": null, "n_before": 568, "n_after": 0}]}');
INSERT INTO "biasmon_event" VALUES(4,'loans',3,4,'drift','guessed','d','DPPL','resolved',NULL,NULL,'No longer firing since a new baseline was accepted.','baseline',0,1,'2024-01-05 00:00:00.000000',3,NULL,NULL);
CREATE TABLE biasmon_file_index (
	monitor TEXT NOT NULL, 
	document TEXT NOT NULL, 
	PRIMARY KEY (monitor)
);
INSERT INTO "biasmon_file_index" VALUES('loans','{"settings":"498db38c71f8d015","headers":{"ddb9f3df9896e2ce":["at","id","decision","repaid","g","product","version","score","p_a","area"]},"spans":{"ddb9f3df9896e2ce":[4100,1704110400000000,1704369600000000,1704110400000000]},"versions":{"0":"ad589832981317b1","1":"ad589832981317b1","2":"ad589832981317b1","3":"ad589832981317b1"}}');
INSERT INTO "biasmon_file_index" VALUES('counted','{"settings":"e697b172969d54a6","headers":{"4624ceb17b4959eb":["at","id","decision","g"]},"spans":{"4624ceb17b4959eb":[4000,1704110400000000,1704369600000000,1704110400000000]},"versions":{"0":"b44459ed14f6e9d4","1":"b44459ed14f6e9d4"}}');
CREATE TABLE biasmon_group_size (
	judgement_id INTEGER NOT NULL, 
	ordinal INTEGER NOT NULL, 
	facet TEXT NOT NULL, 
	group_name TEXT, 
	n_rows BIGINT NOT NULL, 
	n_favorable BIGINT NOT NULL, 
	n_unfavorable BIGINT NOT NULL, 
	n_conflicts BIGINT NOT NULL, 
	inferred BOOLEAN NOT NULL, 
	PRIMARY KEY (judgement_id, ordinal), 
	FOREIGN KEY(judgement_id) REFERENCES biasmon_judgement (id)
);
INSERT INTO "biasmon_group_size" VALUES(1,0,'g','a',500,300,200,0,0);
INSERT INTO "biasmon_group_size" VALUES(1,1,'g','d',500,300,200,0,0);
INSERT INTO "biasmon_group_size" VALUES(1,2,'g',NULL,0,0,0,0,0);
INSERT INTO "biasmon_group_size" VALUES(1,3,'guessed','a',500,300,200,0,1);
INSERT INTO "biasmon_group_size" VALUES(1,4,'guessed','d',500,300,200,0,1);
INSERT INTO "biasmon_group_size" VALUES(1,5,'guessed',NULL,0,0,0,0,1);
INSERT INTO "biasmon_group_size" VALUES(2,0,'g','a',500,300,200,0,0);
INSERT INTO "biasmon_group_size" VALUES(2,1,'g','d',500,300,200,0,0);
INSERT INTO "biasmon_group_size" VALUES(2,2,'g',NULL,0,0,0,0,0);
INSERT INTO "biasmon_group_size" VALUES(2,3,'guessed','a',500,300,200,0,1);
INSERT INTO "biasmon_group_size" VALUES(2,4,'guessed','d',500,300,200,0,1);
INSERT INTO "biasmon_group_size" VALUES(2,5,'guessed',NULL,0,0,0,0,1);
INSERT INTO "biasmon_group_size" VALUES(3,0,'g','a',500,300,200,0,0);
INSERT INTO "biasmon_group_size" VALUES(3,1,'g','d',500,100,400,0,0);
INSERT INTO "biasmon_group_size" VALUES(3,2,'g',NULL,0,0,0,0,0);
INSERT INTO "biasmon_group_size" VALUES(3,3,'guessed','a',500,275,225,0,1);
INSERT INTO "biasmon_group_size" VALUES(3,4,'guessed','d',500,125,375,0,1);
INSERT INTO "biasmon_group_size" VALUES(3,5,'guessed',NULL,0,0,0,0,1);
INSERT INTO "biasmon_group_size" VALUES(4,0,'g','a',500,300,200,0,0);
INSERT INTO "biasmon_group_size" VALUES(4,1,'g','d',500,100,400,0,0);
INSERT INTO "biasmon_group_size" VALUES(4,2,'g',NULL,0,0,0,0,0);
INSERT INTO "biasmon_group_size" VALUES(4,3,'guessed','a',500,275,225,0,1);
INSERT INTO "biasmon_group_size" VALUES(4,4,'guessed','d',500,125,375,0,1);
INSERT INTO "biasmon_group_size" VALUES(4,5,'guessed',NULL,0,0,0,0,1);
INSERT INTO "biasmon_group_size" VALUES(5,0,'g','a',1000,600,400,0,0);
INSERT INTO "biasmon_group_size" VALUES(5,1,'g','d',1000,600,400,0,0);
INSERT INTO "biasmon_group_size" VALUES(5,2,'g',NULL,0,0,0,0,0);
INSERT INTO "biasmon_group_size" VALUES(6,0,'g','a',1000,600,400,0,0);
INSERT INTO "biasmon_group_size" VALUES(6,1,'g','d',1000,200,800,0,0);
INSERT INTO "biasmon_group_size" VALUES(6,2,'g',NULL,0,0,0,0,0);
INSERT INTO "biasmon_group_size" VALUES(7,0,'g','a',500,300,200,0,0);
INSERT INTO "biasmon_group_size" VALUES(7,1,'g','d',600,400,200,0,0);
INSERT INTO "biasmon_group_size" VALUES(7,2,'g',NULL,0,0,0,0,0);
INSERT INTO "biasmon_group_size" VALUES(7,3,'guessed','a',512,312,200,0,1);
INSERT INTO "biasmon_group_size" VALUES(7,4,'guessed','d',588,388,200,0,1);
INSERT INTO "biasmon_group_size" VALUES(7,5,'guessed',NULL,0,0,0,0,1);
CREATE TABLE biasmon_judgement (
	id INTEGER NOT NULL, 
	window_id INTEGER NOT NULL, 
	scan_number INTEGER NOT NULL, 
	revision_id INTEGER NOT NULL, 
	basis TEXT NOT NULL, 
	mature BOOLEAN NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (window_id, scan_number), 
	FOREIGN KEY(window_id) REFERENCES biasmon_window (id), 
	FOREIGN KEY(revision_id) REFERENCES biasmon_revision (id)
);
INSERT INTO "biasmon_judgement" VALUES(1,1,1,1,'03d9a51e67d4ae03',1);
INSERT INTO "biasmon_judgement" VALUES(2,2,1,2,'f9537a509ab549d2',1);
INSERT INTO "biasmon_judgement" VALUES(3,3,1,3,'3dc02f8b0b6950a8',1);
INSERT INTO "biasmon_judgement" VALUES(4,4,1,4,'fa920c1e19e1b186',0);
INSERT INTO "biasmon_judgement" VALUES(5,5,1,5,'00abc939650afdcc',1);
INSERT INTO "biasmon_judgement" VALUES(6,6,1,6,'6bc860196c47ccaa',1);
INSERT INTO "biasmon_judgement" VALUES(7,1,2,7,'dd3702f2b86b5907',1);
CREATE TABLE biasmon_measurement (
	judgement_id INTEGER NOT NULL, 
	ordinal INTEGER NOT NULL, 
	facet TEXT NOT NULL, 
	group_name TEXT NOT NULL, 
	reference TEXT NOT NULL, 
	metric TEXT NOT NULL, 
	value DOUBLE, 
	low DOUBLE, 
	high DOUBLE, 
	p_value DOUBLE, 
	n_group BIGINT NOT NULL, 
	n_reference BIGINT NOT NULL, 
	n_unknown BIGINT NOT NULL, 
	provisional BOOLEAN NOT NULL, 
	inferred BOOLEAN NOT NULL, 
	reason TEXT, 
	detail TEXT, 
	PRIMARY KEY (judgement_id, ordinal), 
	FOREIGN KEY(judgement_id) REFERENCES biasmon_judgement (id)
);
INSERT INTO "biasmon_measurement" VALUES(1,0,'g','d','a','DI',1.0,9.03474107593194575294e-01,1.10683858186478079055e+00,1.0,500,500,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(1,1,'g','d','a','DPPL',0.0,-6.05145325045481213832e-02,6.05145325045481213832e-02,1.0,500,500,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(1,2,'g','d','a','EO',3.60724334463602934464e-03,0.0,0.107652071954652,1.0,500,500,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(1,3,'g','d','a','CDDPL',0.0,-6.32575655940829928436e-02,6.32575655940829928436e-02,NULL,500,500,0,0,0,NULL,'{"strata":[{"stratum":"0","n":500,"DD":0.0},{"stratum":"1","n":500,"DD":0.0}],"one_decision_strata":[]}');
INSERT INTO "biasmon_measurement" VALUES(1,4,'g','d','a','MCNEMAR',NULL,NULL,NULL,NULL,500,500,0,0,0,'no member could be paired with the reference','{"pairs":0,"b":0,"c":0,"unmatched":500,"balance":{}}');
INSERT INTO "biasmon_measurement" VALUES(1,5,'g','d','a','SMD',0.0,-1.23959006460912277147e-01,1.23959006460912277147e-01,1.0,500,500,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(1,6,'guessed','d','a','DI',1.0,0.873152982190831,1.14527467740062771639e+00,1.0,500,500,0,0,1,NULL,'{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":1.7777777777777781,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(1,7,'guessed','d','a','DPPL',0.0,-8.04674610746719115583e-02,8.04674610746719115583e-02,1.0,500,500,0,0,1,NULL,'{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":1.7777777777777781,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(1,8,'guessed','d','a','EO',4.80969152842978912854e-03,0.0,1.42362951232046758276e-01,1.0,500,500,0,0,1,NULL,'{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":1.7777777777777781,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(1,9,'guessed','d','a','CDDPL',0.0,-8.43434207921106848804e-02,8.43434207921106848804e-02,NULL,500,500,0,0,1,NULL,'{"strata":[{"stratum":"0","n":500,"DD":0.0},{"stratum":"1","n":500,"DD":0.0}],"one_decision_strata":[],"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":1.7777777777777781,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(1,10,'guessed','d','a','MCNEMAR',NULL,NULL,NULL,NULL,500,500,0,0,1,'not defined: it needs each person''s group, and this one is inferred','{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":1.7777777777777781,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(1,11,'guessed','d','a','SMD',NULL,NULL,NULL,NULL,500,500,0,0,1,'not defined: of a number, only the mean can be corrected','{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":1.7777777777777781,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(2,0,'g','d','a','DI',1.0,9.03474107593194575294e-01,1.10683858186478079055e+00,1.0,500,500,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(2,1,'g','d','a','DPPL',0.0,-6.05145325045481213832e-02,6.05145325045481213832e-02,1.0,500,500,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(2,2,'g','d','a','EO',3.60724334463602934464e-03,0.0,0.107652071954652,1.0,500,500,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(2,3,'g','d','a','CDDPL',0.0,-6.32575655940829928436e-02,6.32575655940829928436e-02,NULL,500,500,0,0,0,NULL,'{"strata":[{"stratum":"0","n":500,"DD":0.0},{"stratum":"1","n":500,"DD":0.0}],"one_decision_strata":[]}');
INSERT INTO "biasmon_measurement" VALUES(2,4,'g','d','a','MCNEMAR',NULL,NULL,NULL,NULL,500,500,0,0,0,'no member could be paired with the reference','{"pairs":0,"b":0,"c":0,"unmatched":500,"balance":{}}');
INSERT INTO "biasmon_measurement" VALUES(2,5,'g','d','a','SMD',0.0,-1.23959006460912277147e-01,1.23959006460912277147e-01,1.0,500,500,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(2,6,'guessed','d','a','DI',1.0,0.873152982190831,1.14527467740062771639e+00,1.0,500,500,0,0,1,NULL,'{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":1.7777777777777781,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(2,7,'guessed','d','a','DPPL',0.0,-8.04674610746719115583e-02,8.04674610746719115583e-02,1.0,500,500,0,0,1,NULL,'{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":1.7777777777777781,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(2,8,'guessed','d','a','EO',4.80969152842978912854e-03,0.0,1.42362951232046758276e-01,1.0,500,500,0,0,1,NULL,'{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":1.7777777777777781,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(2,9,'guessed','d','a','CDDPL',0.0,-8.43434207921106848804e-02,8.43434207921106848804e-02,NULL,500,500,0,0,1,NULL,'{"strata":[{"stratum":"0","n":500,"DD":0.0},{"stratum":"1","n":500,"DD":0.0}],"one_decision_strata":[],"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":1.7777777777777781,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(2,10,'guessed','d','a','MCNEMAR',NULL,NULL,NULL,NULL,500,500,0,0,1,'not defined: it needs each person''s group, and this one is inferred','{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":1.7777777777777781,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(2,11,'guessed','d','a','SMD',NULL,NULL,NULL,NULL,500,500,0,0,1,'not defined: of a number, only the mean can be corrected','{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":1.7777777777777781,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(3,0,'g','d','a','DI',3.33333333333333314829e-01,2.75160591699996459613e-01,4.01620495678469746625e-01,3.95586143791449680552e-38,500,500,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(3,1,'g','d','a','DPPL',0.4,3.42670070608140364676e-01,4.53254143427114064568e-01,3.95586143791449680552e-38,500,500,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(3,2,'g','d','a','EO',4.01197604790419160014e-01,3.18083290066467183621e-01,4.9022287218571569678e-01,1.45952695125070462701e-25,500,500,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(3,3,'g','d','a','CDDPL',4.1666666666666668517e-01,3.59891263996290344806e-01,0.473442069337043,NULL,500,500,0,0,0,NULL,'{"strata":[{"stratum":"0","n":500,"DD":0.4166666666666667},{"stratum":"1","n":500,"DD":0.4166666666666667}],"one_decision_strata":[]}');
INSERT INTO "biasmon_measurement" VALUES(3,4,'g','d','a','MCNEMAR',NULL,NULL,NULL,NULL,500,500,0,0,0,'no member could be paired with the reference','{"pairs":0,"b":0,"c":0,"unmatched":500,"balance":{}}');
INSERT INTO "biasmon_measurement" VALUES(3,5,'g','d','a','SMD',5.95688210765031533888e-01,4.69009895954172084664e-01,0.722366525575891,3.07029473242119741111e-20,500,500,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(3,6,'guessed','d','a','DI',0.2,1.42172144198222771827e-01,2.7754561019767248764e-01,1.83330114997888798085e-32,500,500,0,0,1,NULL,'{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":2.1052631578947367,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(3,7,'guessed','d','a','DPPL',5.33333333333333325931e-01,0.45408860544476,6.0143300167062485606e-01,1.83330114997888798085e-32,500,500,0,0,1,NULL,'{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":2.1052631578947367,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(3,8,'guessed','d','a','EO',5.34930139720558917026e-01,4.18727721507332228956e-01,6.45079204361245328591e-01,8.62189556464583212267e-22,500,500,0,0,1,NULL,'{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":2.1052631578947367,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(3,9,'guessed','d','a','CDDPL',5.55555555555555580227e-01,4.77064705516160425524e-01,6.26591140862275408629e-01,NULL,500,500,0,0,1,NULL,'{"strata":[{"stratum":"0","n":500,"DD":0.5555555555555556},{"stratum":"1","n":500,"DD":0.5555555555555555}],"one_decision_strata":[],"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":2.1052631578947367,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(3,10,'guessed','d','a','MCNEMAR',NULL,NULL,NULL,NULL,500,500,0,0,1,'not defined: it needs each person''s group, and this one is inferred','{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":2.1052631578947367,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(3,11,'guessed','d','a','SMD',NULL,NULL,NULL,NULL,500,500,0,0,1,'not defined: of a number, only the mean can be corrected','{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":2.1052631578947367,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(4,0,'g','d','a','DI',3.33333333333333314829e-01,2.75160591699996459613e-01,4.01620495678469746625e-01,3.95586143791449680552e-38,500,500,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(4,1,'g','d','a','DPPL',0.4,3.42670070608140364676e-01,4.53254143427114064568e-01,3.95586143791449680552e-38,500,500,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(4,2,'g','d','a','EO',4.00604197011382667792e-01,3.19492949624247124518e-01,4.88325566483294060127e-01,8.67902703164108405963e-26,500,500,0,1,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(4,3,'g','d','a','CDDPL',4.1666666666666668517e-01,3.59891263996290344806e-01,0.473442069337043,NULL,500,500,0,0,0,NULL,'{"strata":[{"stratum":"0","n":500,"DD":0.4166666666666667},{"stratum":"1","n":500,"DD":0.4166666666666667}],"one_decision_strata":[]}');
INSERT INTO "biasmon_measurement" VALUES(4,4,'g','d','a','MCNEMAR',NULL,NULL,NULL,NULL,500,500,0,0,0,'no member could be paired with the reference','{"pairs":0,"b":0,"c":0,"unmatched":500,"balance":{}}');
INSERT INTO "biasmon_measurement" VALUES(4,5,'g','d','a','SMD',5.95688210765031533888e-01,4.69009895954172084664e-01,0.722366525575891,3.07029473242119741111e-20,500,500,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(4,6,'guessed','d','a','DI',1.99999999999999955591e-01,1.42172144198222716315e-01,2.7754561019767248764e-01,1.83330114997877823088e-32,500,500,0,0,1,NULL,'{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":2.1052631578947367,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(4,7,'guessed','d','a','DPPL',5.33333333333333436954e-01,4.5408860544476009613e-01,6.0143300167062485606e-01,1.83330114997877823088e-32,500,500,0,0,1,NULL,'{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":2.1052631578947367,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(4,8,'guessed','d','a','EO',5.34139863161325667562e-01,4.2072951740015762656e-01,6.42711745887818541866e-01,5.55442353904488920991e-22,500,500,0,1,1,NULL,'{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":2.1052631578947367,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(4,9,'guessed','d','a','CDDPL',5.55555555555555691249e-01,4.77064705516160425524e-01,6.26591140862275408629e-01,NULL,500,500,0,0,1,NULL,'{"strata":[{"stratum":"0","n":500,"DD":0.5555555555555557},{"stratum":"1","n":500,"DD":0.5555555555555556}],"one_decision_strata":[],"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":2.1052631578947367,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(4,10,'guessed','d','a','MCNEMAR',NULL,NULL,NULL,NULL,500,500,0,0,1,'not defined: it needs each person''s group, and this one is inferred','{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":2.1052631578947367,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(4,11,'guessed','d','a','SMD',NULL,NULL,NULL,NULL,500,500,0,0,1,'not defined: of a number, only the mean can be corrected','{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":2.1052631578947367,"share_of_gap":0.9999999999999998}');
INSERT INTO "biasmon_measurement" VALUES(5,0,'g','d','a','DI',1.0,9.30835325033182447995e-01,1.07430387857739706447e+00,1.0,1000,1000,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(6,0,'g','d','a','DI',3.33333333333333314829e-01,2.91192802728936828149e-01,3.80532891421730246062e-01,1.80631623309412398534e-74,1000,1000,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(7,0,'g','d','a','DI',1.11111111111111116045e+00,1.01510148266678901229e+00,1.21892740230725182826e+00,2.20974552842271854125e-02,600,500,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(7,1,'g','d','a','DPPL',-6.66666666666666657414e-02,-1.23521213762611700714e-01,-9.55722264962413636801e-03,2.20974552842271854125e-02,600,500,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(7,2,'g','d','a','EO',6.78642714570858313072e-02,0.0,1.61991680138979021741e-01,1.14464005758004708224e-01,600,500,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(7,3,'g','d','a','CDDPL',-7.14285714285714246063e-02,-1.32623852053443513909e-01,-1.02332908036993422418e-02,NULL,600,500,0,0,0,NULL,'{"strata":[{"stratum":"0","n":550,"DD":-0.07142857142857142},{"stratum":"1","n":550,"DD":-0.07142857142857142}],"one_decision_strata":[]}');
INSERT INTO "biasmon_measurement" VALUES(7,4,'g','d','a','MCNEMAR',NULL,NULL,NULL,NULL,600,500,0,0,0,'no member could be paired with the reference','{"pairs":0,"b":0,"c":0,"unmatched":600,"balance":{}}');
INSERT INTO "biasmon_measurement" VALUES(7,5,'g','d','a','SMD',-9.61071956720038894639e-02,-2.15058216260131440655e-01,2.28438249161236478501e-02,1.13292802842398260265e-01,600,500,0,0,0,NULL,NULL);
INSERT INTO "biasmon_measurement" VALUES(7,6,'guessed','d','a','DI',1.15094339622641506082e+00,1.01993288300249385081e+00,1.30394207955662455589e+00,2.2346835444827232997e-02,588,512,0,0,1,NULL,'{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":1.7909327893006912,"share_of_gap":1.0}');
INSERT INTO "biasmon_measurement" VALUES(7,7,'guessed','d','a','DPPL',-8.88888888888888506478e-02,-1.64203457180061351827e-01,-1.26019515678222060461e-02,2.2346835444827232997e-02,588,512,0,0,1,NULL,'{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":1.7909327893006912,"share_of_gap":1.0}');
INSERT INTO "biasmon_measurement" VALUES(7,8,'guessed','d','a','EO',9.04860517449599249806e-02,0.0,2.14264546597793092974e-01,1.15394174709854163696e-01,588,512,0,0,1,NULL,'{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":1.7909327893006912,"share_of_gap":1.0}');
INSERT INTO "biasmon_measurement" VALUES(7,9,'guessed','d','a','CDDPL',-9.55853174603175093082e-02,-1.77426984249361513468e-01,-1.37436506712735051483e-02,NULL,588,512,0,0,1,NULL,'{"strata":[{"stratum":"0","n":550,"DD":-0.09558531746031751},{"stratum":"1","n":550,"DD":-0.09558531746031751}],"one_decision_strata":[],"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":1.7909327893006912,"share_of_gap":1.0}');
INSERT INTO "biasmon_measurement" VALUES(7,10,'guessed','d','a','MCNEMAR',NULL,NULL,NULL,NULL,588,512,0,0,1,'not defined: it needs each person''s group, and this one is inferred','{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":1.7909327893006912,"share_of_gap":1.0}');
INSERT INTO "biasmon_measurement" VALUES(7,11,'guessed','d','a','SMD',NULL,NULL,NULL,NULL,588,512,0,0,1,'not defined: of a number, only the mean can be corrected','{"estimator":"corrected","vintage":null,"matched":{"probabilities":1.0},"design_effect":1.7909327893006912,"share_of_gap":1.0}');
CREATE TABLE biasmon_monitor (
	name TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	timezone TEXT NOT NULL, 
	series_id INTEGER, 
	last_success DATETIME, 
	scan_deadline DATETIME, 
	data_deadline DATETIME, 
	scan_seconds DOUBLE, 
	windows_read BIGINT, 
	rows_read BIGINT, 
	pending_rows BIGINT, 
	latest_judgement_id INTEGER, 
	latest_mature_judgement_id INTEGER, ended BOOLEAN, last_error TEXT, last_error_at DATETIME, failing_since DATETIME, failures INTEGER, stray_rows BIGINT, strays TEXT, backlog TEXT, told TEXT, former_names TEXT, paged_as TEXT, 
	PRIMARY KEY (name), 
	FOREIGN KEY(series_id) REFERENCES biasmon_series (id), 
	FOREIGN KEY(latest_judgement_id) REFERENCES biasmon_judgement (id), 
	FOREIGN KEY(latest_mature_judgement_id) REFERENCES biasmon_judgement (id)
);
INSERT INTO "biasmon_monitor" VALUES('loans','risk','UTC',1,'2026-12-29 16:17:13.627272','2026-12-29 17:00:01.207818','2024-01-08 00:15:00.000000',6.0390868900140048936e-01,4,4100,NULL,4,3,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"owner": "risk", "firing": [1, 2], "tickets": [], "failing": false, "no_data": false}',NULL,NULL);
INSERT INTO "biasmon_monitor" VALUES('counted','unassigned','UTC',2,'2026-12-29 16:17:12.954495','2026-12-29 17:00:00.415594','2024-01-10 12:15:00.000000',2.07796626997151179239e-01,2,4000,0,6,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'other','counted');
CREATE TABLE biasmon_mute (
	id INTEGER NOT NULL, 
	monitor TEXT NOT NULL, 
	muted_at DATETIME NOT NULL, 
	until DATETIME NOT NULL, 
	muted_by TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	facet TEXT, 
	group_name TEXT, 
	metric TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "biasmon_mute" VALUES(1,'counted','2026-12-29 16:17:13.802351','2026-12-30 16:17:13.802312','risk','Known.',NULL,NULL,NULL);
CREATE TABLE biasmon_outbox (
	id INTEGER NOT NULL, 
	monitor TEXT NOT NULL, 
	written_at DATETIME NOT NULL, 
	document TEXT NOT NULL, 
	sent_to TEXT NOT NULL, 
	tries INTEGER NOT NULL, 
	next_try DATETIME, 
	error TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "biasmon_outbox" VALUES(1,'loans','2026-12-29 16:17:12.677238','{"topic": "alerts", "firing": [{"id": 1, "kind": "limit", "facet": "g", "group": "d", "metric": "DI", "inferred": false, "window_start": "2024-01-03T00:00:00+00:00", "window_end": "2024-01-04T00:00:00+00:00", "value": 0.3333333333333333, "limit": 0.8, "message": "DI for g = d against a is 0.333; the evidence so far puts it below the limit of 0.8.", "leading_cause": "Leading cause: version = \"v2\", which is new. How people were treated there accounts for -0.667 of the -0.667 change in DI."}, {"id": 2, "kind": "limit", "facet": "guessed", "group": "d", "metric": "DI", "inferred": true, "window_start": "2024-01-03T00:00:00+00:00", "window_end": "2024-01-04T00:00:00+00:00", "value": 0.2, "limit": 0.8, "message": "DI for guessed (inferred) = d against a is 0.200; the evidence so far puts it below the limit of 0.8.", "leading_cause": "Leading cause: version = \"v2\", which is new. How people were treated there accounts for -0.800 of the -0.800 change in DI."}], "resolved": [], "still_firing": 0}','',2,'2026-12-29 16:17:15.775883','monitors.yml: notify.risk[0] uses the environment variable BIASMON_NO_SUCH_PORT, which is not set. Set it, or write the value in the file.');
INSERT INTO "biasmon_outbox" VALUES(2,'loans','2026-12-29 16:17:13.642251','{"topic": "alerts", "firing": [{"id": 3, "kind": "drift", "facet": "guessed", "group": "d", "metric": "DPPL", "inferred": true, "window_start": "2024-01-03T00:00:00+00:00", "window_end": "2024-01-04T00:00:00+00:00", "value": 0.5333333333333333, "limit": 0.028099188961656526, "message": "DPPL for guessed (inferred) = d against a is 0.533; the evidence so far puts it above 0.028, the edge of the range around its baseline of -0.048.", "leading_cause": "Leading cause: version = \"v2\", which is new. How people were treated there accounts for +0.582 of the +0.582 change in DPPL."}], "resolved": [], "still_firing": 2}','',0,'2026-12-29 16:17:13.642251',NULL);
INSERT INTO "biasmon_outbox" VALUES(3,'loans','2026-12-29 16:17:13.753471','{"topic": "alerts", "firing": [], "resolved": [{"id": 4, "kind": "drift", "facet": "guessed", "group": "d", "metric": "DPPL", "inferred": true, "window_start": "2024-01-04T00:00:00+00:00", "window_end": "2024-01-05T00:00:00+00:00", "value": null, "limit": null, "message": "No longer firing since a new baseline was accepted.", "leading_cause": null}], "still_firing": 2}','',0,'2026-12-29 16:17:13.753471',NULL);
CREATE TABLE biasmon_revision (
	id INTEGER NOT NULL, 
	window_id INTEGER NOT NULL, 
	revision INTEGER NOT NULL, 
	scan_number INTEGER NOT NULL, 
	extraction_fingerprint TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	n_rows BIGINT NOT NULL, 
	n_invalid BIGINT NOT NULL, 
	n_outcomes BIGINT NOT NULL, 
	n_outcome_conflicts BIGINT NOT NULL, 
	cube TEXT NOT NULL, 
	pairs TEXT NOT NULL, 
	discoveries TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (window_id, revision), 
	FOREIGN KEY(window_id) REFERENCES biasmon_window (id)
);
INSERT INTO "biasmon_revision" VALUES(1,1,1,1,'1972bd5fd5b94e54','1df56a7bc26bde2ec171c2befa634a21395fac67b62b37ad0a15ae3c2e4b1c6c',1000,0,1000,0,'{"format":1,"total":[400,200,0,0,267,133,0,0,0,0,0,0],"margins":[["g","",[["a",null,[200,100,0,0,134,66,0,0,0,0,0,0]],["d",null,[200,100,0,0,133,67,0,0,0,0,0,0]]]],["g","=score",[["a","1",[0,0,0,0,67,33,0,0,0,0,0,0]],["a","2",[100,50,0,0,67,33,0,0,0,0,0,0]],["a","3",[100,50,0,0,0,0,0,0,0,0,0,0]],["d","1",[0,0,0,0,67,33,0,0,0,0,0,0]],["d","2",[100,50,0,0,66,34,0,0,0,0,0,0]],["d","3",[100,50,0,0,0,0,0,0,0,0,0,0]]]],["g","product",[["a","0",[100,50,0,0,67,33,0,0,0,0,0,0]],["a","1",[100,50,0,0,67,33,0,0,0,0,0,0]],["d","0",[100,50,0,0,67,33,0,0,0,0,0,0]],["d","1",[100,50,0,0,66,34,0,0,0,0,0,0]]]],["g","version",[["a","v1",[200,100,0,0,134,66,0,0,0,0,0,0]],["d","v1",[200,100,0,0,133,67,0,0,0,0,0,0]]]],["guessed","",[["a",null,[200,100,0,0,133.875,66.125,0,0,0,0,0,0]],["d",null,[200,100,0,0,133.125,66.875,0,0,0,0,0,0]]]],["guessed","=overlap",[["a","a",[156.25,78.125,0,0,104.671875,51.578125,0,0,0,0,0,0]],["a","d",[43.75,21.875,0,0,29.203125,14.546875,0,0,0,0,0,0]],["d","a",[43.75,21.875,0,0,29.203125,14.546875,0,0,0,0,0,0]],["d","d",[156.25,78.125,0,0,103.921875,52.328125,0,0,0,0,0,0]]]],["guessed","=score",[["a","1",[0,0,0,0,67,33,0,0,0,0,0,0]],["a","2",[100,50,0,0,66.875,33.125,0,0,0,0,0,0]],["a","3",[100,50,0,0,0,0,0,0,0,0,0,0]],["d","1",[0,0,0,0,67,33,0,0,0,0,0,0]],["d","2",[100,50,0,0,66.125,33.875,0,0,0,0,0,0]],["d","3",[100,50,0,0,0,0,0,0,0,0,0,0]]]],["guessed","product",[["a","0",[100,50,0,0,67,33,0,0,0,0,0,0]],["a","1",[100,50,0,0,66.875,33.125,0,0,0,0,0,0]],["d","0",[100,50,0,0,67,33,0,0,0,0,0,0]],["d","1",[100,50,0,0,66.125,33.875,0,0,0,0,0,0]]]],["guessed","version",[["a","v1",[200,100,0,0,133.875,66.125,0,0,0,0,0,0]],["d","v1",[200,100,0,0,133.125,66.875,0,0,0,0,0,0]]]]],"notes":[["=matched probabilities","guessed",1000],["=windows","",1]],"sums":[["g","a","=score",[500,1050000000,2450000000000000]],["g","d","=score",[500,1050000000,2450000000000000]],["guessed","a","=overlap\u001f=score\u001fa",[390.625,820312500,1914062500000000]],["guessed","a","=overlap\u001f=score\u001fd",[109.375,229687500,535937500000000]],["guessed","a","=score",[500,1050000000,2450000000000000]],["guessed","d","=overlap\u001f=score\u001fa",[109.375,229687500,535937500000000]],["guessed","d","=overlap\u001f=score\u001fd",[390.625,820312500,1914062500000000]],["guessed","d","=score",[500,1050000000,2450000000000000]]],"unweighted":[400,200,0,0,267,133,0,0,0,0,0,0]}','[["g","d",{"b":0,"balance":{},"c":0,"divergences":[],"explained":0.0,"pairs":0,"unmatched":500}]]','[{"candidates":0,"held_out":339,"leads":[],"measure":"error","no_outcomes":false,"reason":null,"searched":661,"weak":false},{"candidates":0,"held_out":339,"leads":[],"measure":"decision","no_outcomes":false,"reason":null,"searched":661,"weak":false}]');
INSERT INTO "biasmon_revision" VALUES(2,2,1,1,'1972bd5fd5b94e54','6eaf3593c620e491d3852d4a487700336ba16133cac0cc089b3f7c02d8d7f19b',1000,0,1000,0,'{"format":1,"total":[400,200,0,0,267,133,0,0,0,0,0,0],"margins":[["g","",[["a",null,[200,100,0,0,133,67,0,0,0,0,0,0]],["d",null,[200,100,0,0,134,66,0,0,0,0,0,0]]]],["g","=score",[["a","1",[0,0,0,0,66,34,0,0,0,0,0,0]],["a","2",[100,50,0,0,67,33,0,0,0,0,0,0]],["a","3",[100,50,0,0,0,0,0,0,0,0,0,0]],["d","1",[0,0,0,0,67,33,0,0,0,0,0,0]],["d","2",[100,50,0,0,67,33,0,0,0,0,0,0]],["d","3",[100,50,0,0,0,0,0,0,0,0,0,0]]]],["g","product",[["a","0",[100,50,0,0,66,34,0,0,0,0,0,0]],["a","1",[100,50,0,0,67,33,0,0,0,0,0,0]],["d","0",[100,50,0,0,67,33,0,0,0,0,0,0]],["d","1",[100,50,0,0,67,33,0,0,0,0,0,0]]]],["g","version",[["a","v1",[200,100,0,0,133,67,0,0,0,0,0,0]],["d","v1",[200,100,0,0,134,66,0,0,0,0,0,0]]]],["guessed","",[["a",null,[200,100,0,0,133.125,66.875,0,0,0,0,0,0]],["d",null,[200,100,0,0,133.875,66.125,0,0,0,0,0,0]]]],["guessed","=overlap",[["a","a",[156.25,78.125,0,0,103.921875,52.328125,0,0,0,0,0,0]],["a","d",[43.75,21.875,0,0,29.203125,14.546875,0,0,0,0,0,0]],["d","a",[43.75,21.875,0,0,29.203125,14.546875,0,0,0,0,0,0]],["d","d",[156.25,78.125,0,0,104.671875,51.578125,0,0,0,0,0,0]]]],["guessed","=score",[["a","1",[0,0,0,0,66.125,33.875,0,0,0,0,0,0]],["a","2",[100,50,0,0,67,33,0,0,0,0,0,0]],["a","3",[100,50,0,0,0,0,0,0,0,0,0,0]],["d","1",[0,0,0,0,66.875,33.125,0,0,0,0,0,0]],["d","2",[100,50,0,0,67,33,0,0,0,0,0,0]],["d","3",[100,50,0,0,0,0,0,0,0,0,0,0]]]],["guessed","product",[["a","0",[100,50,0,0,66.125,33.875,0,0,0,0,0,0]],["a","1",[100,50,0,0,67,33,0,0,0,0,0,0]],["d","0",[100,50,0,0,66.875,33.125,0,0,0,0,0,0]],["d","1",[100,50,0,0,67,33,0,0,0,0,0,0]]]],["guessed","version",[["a","v1",[200,100,0,0,133.125,66.875,0,0,0,0,0,0]],["d","v1",[200,100,0,0,133.875,66.125,0,0,0,0,0,0]]]]],"notes":[["=matched probabilities","guessed",1000],["=windows","",1]],"sums":[["g","a","=score",[500,1050000000,2450000000000000]],["g","d","=score",[500,1050000000,2450000000000000]],["guessed","a","=overlap\u001f=score\u001fa",[390.625,820312500,1914062500000000]],["guessed","a","=overlap\u001f=score\u001fd",[109.375,229687500,535937500000000]],["guessed","a","=score",[500,1050000000,2450000000000000]],["guessed","d","=overlap\u001f=score\u001fa",[109.375,229687500,535937500000000]],["guessed","d","=overlap\u001f=score\u001fd",[390.625,820312500,1914062500000000]],["guessed","d","=score",[500,1050000000,2450000000000000]]],"unweighted":[400,200,0,0,267,133,0,0,0,0,0,0]}','[["g","d",{"b":0,"balance":{},"c":0,"divergences":[],"explained":0.0,"pairs":0,"unmatched":500}]]','[{"candidates":0,"held_out":338,"leads":[],"measure":"error","no_outcomes":false,"reason":null,"searched":662,"weak":false},{"candidates":0,"held_out":338,"leads":[],"measure":"decision","no_outcomes":false,"reason":null,"searched":662,"weak":false}]');
INSERT INTO "biasmon_revision" VALUES(3,3,1,1,'1972bd5fd5b94e54','89fd66e57781063eeb7e7cdd7207d43fc26910a8e081f71469d3755cd1884d39',1000,0,1000,0,'{"format":1,"total":[267,133,0,0,399,201,0,0,0,0,0,0],"margins":[["g","",[["a",null,[200,100,0,0,133,67,0,0,0,0,0,0]],["d",null,[67,33,0,0,266,134,0,0,0,0,0,0]]]],["g","=score",[["a","1",[0,0,0,0,67,33,0,0,0,0,0,0]],["a","2",[100,50,0,0,66,34,0,0,0,0,0,0]],["a","3",[100,50,0,0,0,0,0,0,0,0,0,0]],["d","1",[0,0,0,0,133,67,0,0,0,0,0,0]],["d","2",[33,17,0,0,133,67,0,0,0,0,0,0]],["d","3",[34,16,0,0,0,0,0,0,0,0,0,0]]]],["g","product",[["a","0",[100,50,0,0,67,33,0,0,0,0,0,0]],["a","1",[100,50,0,0,66,34,0,0,0,0,0,0]],["d","0",[33,17,0,0,133,67,0,0,0,0,0,0]],["d","1",[34,16,0,0,133,67,0,0,0,0,0,0]]]],["g","version",[["a","v2",[200,100,0,0,133,67,0,0,0,0,0,0]],["d","v2",[67,33,0,0,266,134,0,0,0,0,0,0]]]],["guessed","",[["a",null,[183.375,91.625,0,0,149.625,75.375,0,0,0,0,0,0]],["d",null,[83.625,41.375,0,0,249.375,125.625,0,0,0,0,0,0]]]],["guessed","=overlap",[["a","a",[154.171875,77.078125,0,0,105.984375,53.390625,0,0,0,0,0,0]],["a","d",[29.203125,14.546875,0,0,43.640625,21.984375,0,0,0,0,0,0]],["d","a",[29.203125,14.546875,0,0,43.640625,21.984375,0,0,0,0,0,0]],["d","d",[54.421875,26.828125,0,0,205.734375,103.640625,0,0,0,0,0,0]]]],["guessed","=score",[["a","1",[0,0,0,0,75.25,37.25,0,0,0,0,0,0]],["a","2",[91.625,45.875,0,0,74.375,38.125,0,0,0,0,0,0]],["a","3",[91.75,45.75,0,0,0,0,0,0,0,0,0,0]],["d","1",[0,0,0,0,124.75,62.75,0,0,0,0,0,0]],["d","2",[41.375,21.125,0,0,124.625,62.875,0,0,0,0,0,0]],["d","3",[42.25,20.25,0,0,0,0,0,0,0,0,0,0]]]],["guessed","product",[["a","0",[91.625,45.875,0,0,75.25,37.25,0,0,0,0,0,0]],["a","1",[91.75,45.75,0,0,74.375,38.125,0,0,0,0,0,0]],["d","0",[41.375,21.125,0,0,124.75,62.75,0,0,0,0,0,0]],["d","1",[42.25,20.25,0,0,124.625,62.875,0,0,0,0,0,0]]]],["guessed","version",[["a","v2",[183.375,91.625,0,0,149.625,75.375,0,0,0,0,0,0]],["d","v2",[83.625,41.375,0,0,249.375,125.625,0,0,0,0,0,0]]]]],"notes":[["=matched probabilities","guessed",1000],["=windows","",1]],"sums":[["g","a","=score",[500,1050000000,2450000000000000]],["g","d","=score",[500,850000000,1650000000000000]],["guessed","a","=overlap\u001f=score\u001fa",[390.625,817187500,1901562500000000]],["guessed","a","=overlap\u001f=score\u001fd",[109.375,207812500,448437500000000]],["guessed","a","=score",[500,1025000000,2350000000000000]],["guessed","d","=overlap\u001f=score\u001fa",[109.375,207812500,448437500000000]],["guessed","d","=overlap\u001f=score\u001fd",[390.625,667187500,1301562500000000]],["guessed","d","=score",[500,875000000,1750000000000000]]],"unweighted":[267,133,0,0,399,201,0,0,0,0,0,0]}','[["g","d",{"b":0,"balance":{},"c":0,"divergences":[],"explained":0.0,"pairs":0,"unmatched":500}]]','[{"candidates":1,"held_out":348,"leads":[],"measure":"error","no_outcomes":false,"reason":null,"searched":652,"weak":false},{"candidates":1,"held_out":348,"leads":[{"adverse":true,"conditions":[{"feature":"area","sign":"in","values":["south"]}],"counts":[[100,500],[300,500]],"found_by":"both","held_out":[[35,181],[103,167]],"p_value":3.033e-16,"rarest":500,"rows":500}],"measure":"decision","no_outcomes":false,"reason":null,"searched":652,"weak":false}]');
INSERT INTO "biasmon_revision" VALUES(4,4,1,1,'1972bd5fd5b94e54','4aa4b86668fe7686d8fd7bab65d247b55a96bcedfdbac516467e56e114d90304',1000,0,1000,0,'{"format":1,"total":[266,134,0,0,401,199,0,0,0,0,0,0],"margins":[["g","",[["a",null,[200,100,0,0,134,66,0,0,0,0,0,0]],["d",null,[66,34,0,0,267,133,0,0,0,0,0,0]]]],["g","=score",[["a","1",[0,0,0,0,67,33,0,0,0,0,0,0]],["a","2",[100,50,0,0,67,33,0,0,0,0,0,0]],["a","3",[100,50,0,0,0,0,0,0,0,0,0,0]],["d","1",[0,0,0,0,134,66,0,0,0,0,0,0]],["d","2",[33,17,0,0,133,67,0,0,0,0,0,0]],["d","3",[33,17,0,0,0,0,0,0,0,0,0,0]]]],["g","product",[["a","0",[100,50,0,0,67,33,0,0,0,0,0,0]],["a","1",[100,50,0,0,67,33,0,0,0,0,0,0]],["d","0",[33,17,0,0,134,66,0,0,0,0,0,0]],["d","1",[33,17,0,0,133,67,0,0,0,0,0,0]]]],["g","version",[["a","v2",[200,100,0,0,134,66,0,0,0,0,0,0]],["d","v2",[66,34,0,0,267,133,0,0,0,0,0,0]]]],["guessed","",[["a",null,[183.25,91.75,0,0,150.625,74.375,0,0,0,0,0,0]],["d",null,[82.75,42.25,0,0,250.375,124.625,0,0,0,0,0,0]]]],["guessed","=overlap",[["a","a",[154.15625,77.09375,0,0,106.765625,52.609375,0,0,0,0,0,0]],["a","d",[29.09375,14.65625,0,0,43.859375,21.765625,0,0,0,0,0,0]],["d","a",[29.09375,14.65625,0,0,43.859375,21.765625,0,0,0,0,0,0]],["d","d",[53.65625,27.59375,0,0,206.515625,102.859375,0,0,0,0,0,0]]]],["guessed","=score",[["a","1",[0,0,0,0,75.375,37.125,0,0,0,0,0,0]],["a","2",[91.625,45.875,0,0,75.25,37.25,0,0,0,0,0,0]],["a","3",[91.625,45.875,0,0,0,0,0,0,0,0,0,0]],["d","1",[0,0,0,0,125.625,61.875,0,0,0,0,0,0]],["d","2",[41.375,21.125,0,0,124.75,62.75,0,0,0,0,0,0]],["d","3",[41.375,21.125,0,0,0,0,0,0,0,0,0,0]]]],["guessed","product",[["a","0",[91.625,45.875,0,0,75.375,37.125,0,0,0,0,0,0]],["a","1",[91.625,45.875,0,0,75.25,37.25,0,0,0,0,0,0]],["d","0",[41.375,21.125,0,0,125.625,61.875,0,0,0,0,0,0]],["d","1",[41.375,21.125,0,0,124.75,62.75,0,0,0,0,0,0]]]],["guessed","version",[["a","v2",[183.25,91.75,0,0,150.625,74.375,0,0,0,0,0,0]],["d","v2",[82.75,42.25,0,0,250.375,124.625,0,0,0,0,0,0]]]]],"notes":[["=matched probabilities","guessed",1000],["=windows","",1]],"sums":[["g","a","=score",[500,1050000000,2450000000000000]],["g","d","=score",[500,850000000,1650000000000000]],["guessed","a","=overlap\u001f=score\u001fa",[390.625,817187500,1901562500000000]],["guessed","a","=overlap\u001f=score\u001fd",[109.375,207812500,448437500000000]],["guessed","a","=score",[500,1025000000,2350000000000000]],["guessed","d","=overlap\u001f=score\u001fa",[109.375,207812500,448437500000000]],["guessed","d","=overlap\u001f=score\u001fd",[390.625,667187500,1301562500000000]],["guessed","d","=score",[500,875000000,1750000000000000]]],"unweighted":[266,134,0,0,401,199,0,0,0,0,0,0]}','[["g","d",{"b":0,"balance":{},"c":0,"divergences":[],"explained":0.0,"pairs":0,"unmatched":500}]]','[{"candidates":1,"held_out":333,"leads":[{"adverse":true,"conditions":[{"feature":"area","sign":"in","values":["south"]}],"counts":[[301,500],[234,500]],"found_by":"rules","held_out":[[103,173],[79,160]],"p_value":0.03992,"rarest":500,"rows":500}],"measure":"error","no_outcomes":false,"reason":null,"searched":667,"weak":false},{"candidates":1,"held_out":333,"leads":[{"adverse":true,"conditions":[{"feature":"area","sign":"in","values":["south"]}],"counts":[[100,500],[300,500]],"found_by":"both","held_out":[[34,173],[93,160]],"p_value":2.863e-13,"rarest":500,"rows":500}],"measure":"decision","no_outcomes":false,"reason":null,"searched":667,"weak":false}]');
INSERT INTO "biasmon_revision" VALUES(5,5,1,1,'b29661599f0263eb','face1fe1c45ca6dbb9092b567492c7cd47b35425e477d19b2a8b3080e8f4887f',2000,0,0,0,'{"format":1,"total":[0,0,0,1200,0,0,0,800,0,0,0,0],"margins":[["g","",[["a",null,[0,0,0,600,0,0,0,400,0,0,0,0]],["d",null,[0,0,0,600,0,0,0,400,0,0,0,0]]]]],"notes":[]}','[["g","d",{"b":291,"balance":{},"c":291,"divergences":[],"explained":0.0,"pairs":1000,"unmatched":0}]]',NULL);
INSERT INTO "biasmon_revision" VALUES(6,6,1,1,'b29661599f0263eb','a758c783398fb4b0b99d9c80720ea25469b88ec3c090d77690c91f23d37ccb66',2000,0,0,0,'{"format":1,"total":[0,0,0,800,0,0,0,1200,0,0,0,0],"margins":[["g","",[["a",null,[0,0,0,600,0,0,0,400,0,0,0,0]],["d",null,[0,0,0,200,0,0,0,800,0,0,0,0]]]]],"notes":[]}','[["g","d",{"b":489,"balance":{},"c":89,"divergences":[],"explained":0.0,"pairs":1000,"unmatched":0}]]',NULL);
INSERT INTO "biasmon_revision" VALUES(7,1,2,2,'1972bd5fd5b94e54','73d7170536c449cb8131c4c7c5503e0daa1347480c57c1304557eae8de6a252d',1100,0,1100,0,'{"format":1,"total":[466,234,0,0,267,133,0,0,0,0,0,0],"margins":[["g","",[["a",null,[200,100,0,0,134,66,0,0,0,0,0,0]],["d",null,[266,134,0,0,133,67,0,0,0,0,0,0]]]],["g","=score",[["a","1",[0,0,0,0,67,33,0,0,0,0,0,0]],["a","2",[100,50,0,0,67,33,0,0,0,0,0,0]],["a","3",[100,50,0,0,0,0,0,0,0,0,0,0]],["d","1",[0,0,0,0,67,33,0,0,0,0,0,0]],["d","2",[133,67,0,0,66,34,0,0,0,0,0,0]],["d","3",[133,67,0,0,0,0,0,0,0,0,0,0]]]],["g","product",[["a","0",[100,50,0,0,67,33,0,0,0,0,0,0]],["a","1",[100,50,0,0,67,33,0,0,0,0,0,0]],["d","0",[133,67,0,0,67,33,0,0,0,0,0,0]],["d","1",[133,67,0,0,66,34,0,0,0,0,0,0]]]],["g","version",[["a","v1",[200,100,0,0,134,66,0,0,0,0,0,0]],["d","v1",[266,134,0,0,133,67,0,0,0,0,0,0]]]],["guessed","",[["a",null,[208.25,104.25,0,0,133.875,66.125,0,0,0,0,0,0]],["d",null,[257.75,129.75,0,0,133.125,66.875,0,0,0,0,0,0]]]],["guessed","=overlap",[["a","a",[157.28125,78.65625,0,0,104.671875,51.578125,0,0,0,0,0,0]],["a","d",[50.96875,25.59375,0,0,29.203125,14.546875,0,0,0,0,0,0]],["d","a",[50.96875,25.59375,0,0,29.203125,14.546875,0,0,0,0,0,0]],["d","d",[206.78125,104.15625,0,0,103.921875,52.328125,0,0,0,0,0,0]]]],["guessed","=score",[["a","1",[0,0,0,0,67,33,0,0,0,0,0,0]],["a","2",[104.125,52.125,0,0,66.875,33.125,0,0,0,0,0,0]],["a","3",[104.125,52.125,0,0,0,0,0,0,0,0,0,0]],["d","1",[0,0,0,0,67,33,0,0,0,0,0,0]],["d","2",[128.875,64.875,0,0,66.125,33.875,0,0,0,0,0,0]],["d","3",[128.875,64.875,0,0,0,0,0,0,0,0,0,0]]]],["guessed","product",[["a","0",[104.125,52.125,0,0,67,33,0,0,0,0,0,0]],["a","1",[104.125,52.125,0,0,66.875,33.125,0,0,0,0,0,0]],["d","0",[128.875,64.875,0,0,67,33,0,0,0,0,0,0]],["d","1",[128.875,64.875,0,0,66.125,33.875,0,0,0,0,0,0]]]],["guessed","version",[["a","v1",[208.25,104.25,0,0,133.875,66.125,0,0,0,0,0,0]],["d","v1",[257.75,129.75,0,0,133.125,66.875,0,0,0,0,0,0]]]]],"notes":[["=matched probabilities","guessed",1100],["=windows","",1]],"sums":[["g","a","=score",[500,1050000000,2450000000000000]],["g","d","=score",[600,1300000000,3100000000000000]],["guessed","a","=overlap\u001f=score\u001fa",[392.1875,824218750,1924218750000000]],["guessed","a","=overlap\u001f=score\u001fd",[120.3125,257031250,607031250000000]],["guessed","a","=score",[512.5,1081250000,2531250000000000]],["guessed","d","=overlap\u001f=score\u001fa",[120.3125,257031250,607031250000000]],["guessed","d","=overlap\u001f=score\u001fd",[467.1875,1011718750,2411718750000000]],["guessed","d","=score",[587.5,1268750000,3018750000000000]]],"unweighted":[466,234,0,0,267,133,0,0,0,0,0,0]}','[["g","d",{"b":0,"balance":{},"c":0,"divergences":[],"explained":0.0,"pairs":0,"unmatched":600}]]','[{"candidates":0,"held_out":372,"leads":[],"measure":"error","no_outcomes":false,"reason":null,"searched":728,"weak":false},{"candidates":0,"held_out":372,"leads":[],"measure":"decision","no_outcomes":false,"reason":null,"searched":728,"weak":false}]');
CREATE TABLE biasmon_scan (
	monitor TEXT NOT NULL, 
	number INTEGER NOT NULL, 
	clock DATETIME NOT NULL, 
	written_at DATETIME NOT NULL, 
	series_id INTEGER NOT NULL, 
	extraction_fingerprint TEXT NOT NULL, 
	policy_fingerprint TEXT NOT NULL, 
	baseline_id INTEGER, 
	default_references TEXT NOT NULL, 
	version TEXT NOT NULL, noise TEXT, on_watch TEXT, 
	PRIMARY KEY (monitor, number), 
	FOREIGN KEY(series_id) REFERENCES biasmon_series (id), 
	FOREIGN KEY(baseline_id) REFERENCES biasmon_baseline (id)
);
INSERT INTO "biasmon_scan" VALUES('loans',1,'2024-01-05 01:00:00.000000','2026-12-29 16:17:12.653092',1,'1972bd5fd5b94e54','ebb73cfc388560f7',NULL,'{}','0.1.0','learned','[[["limit","g","d","EO"],null,0.1,0.134],[["drift","g","d","DPPL"],-0.06374085689618504,0.06374085689618504,0.4],[["limit","guessed","d","EO"],null,0.1,0.1786666666666666],[["drift","guessed","d","DPPL"],-0.07824171347242068,0.07824171347242068,0.5333333333333333],[["watch","g","d","AIR"],0.8,null,0.6666666666666666],[["watch","guessed","d","AIR"],0.8,null,0.5789473684210527]]');
INSERT INTO "biasmon_scan" VALUES('counted',1,'2024-01-05 01:00:00.000000','2026-12-29 16:17:12.947334',2,'b29661599f0263eb','c0a6dc82f48c9683',NULL,'{"33e1049e262eaf30":"a"}','0.1.0','learned','[[["limit","g","d","DI"],0.8,null,0.6666666666666666],[["watch","g","d","AIR"],0.8,null,0.6666666666666666]]');
INSERT INTO "biasmon_scan" VALUES('loans',2,'2024-01-05 02:00:00.000000','2026-12-29 16:17:13.616072',1,'1972bd5fd5b94e54','ebb73cfc388560f7',NULL,'{}','0.1.0','learned','[[["drift","g","d","DPPL"],-0.09869268770661506,0.02605735295683705,0.4],[["limit","guessed","d","EO"],null,0.1,0.13333337379203145],[["watch","g","d","AIR"],0.8,null,0.7142857142857143],[["watch","guessed","d","AIR"],0.8,null,0.6363636363636364]]');
INSERT INTO "biasmon_scan" VALUES('loans',3,'2026-12-29 16:17:13.676128','2026-12-29 16:17:13.739247',1,'1972bd5fd5b94e54','ebb73cfc388560f7',1,'{}','0.1.0','learned','[[["drift","g","d","DPPL"],-0.08175065764664968,0.08175065764664968,0.4],[["limit","guessed","d","EO"],null,0.1,0.13333337379203145],[["drift","guessed","d","DPPL"],-0.1021111629697168,0.1021111629697168,0.5333333333333333],[["watch","g","d","AIR"],0.8,null,0.7142857142857143],[["watch","guessed","d","AIR"],0.8,null,0.6363636363636364]]');
CREATE TABLE biasmon_series (
	id INTEGER NOT NULL, 
	monitor TEXT NOT NULL, 
	window_fingerprint TEXT NOT NULL, 
	anchor DATETIME, 
	PRIMARY KEY (id), 
	UNIQUE (monitor, window_fingerprint)
);
INSERT INTO "biasmon_series" VALUES(1,'loans','2cd87dc0424c83fb','2024-01-01 00:00:00.000000');
INSERT INTO "biasmon_series" VALUES(2,'counted','faba86fc90745095',NULL);
CREATE TABLE biasmon_standing (
	monitor TEXT NOT NULL, 
	ordinal INTEGER NOT NULL, 
	kind TEXT NOT NULL, 
	facet TEXT NOT NULL, 
	group_name TEXT NOT NULL, 
	metric TEXT NOT NULL, 
	state TEXT NOT NULL, 
	limit_low DOUBLE, 
	limit_high DOUBLE, 
	pooled DOUBLE, 
	detectable_gap DOUBLE, 
	inferred BOOLEAN NOT NULL, 
	leading_cause TEXT, warm_up INTEGER, mix_shift DOUBLE, 
	PRIMARY KEY (monitor, ordinal)
);
INSERT INTO "biasmon_standing" VALUES('counted',0,'limit','g','d','DI','watch',0.8,NULL,6.66666666666666629659e-01,5.27666768262264884725e-01,0,NULL,38,NULL);
INSERT INTO "biasmon_standing" VALUES('counted',1,'watch','g','d','AIR','watch',0.8,NULL,6.66666666666666629659e-01,NULL,0,NULL,NULL,NULL);
INSERT INTO "biasmon_standing" VALUES('counted',2,'watch','g','a','AIR','ok',0.8,NULL,1.0,NULL,0,NULL,NULL,NULL);
INSERT INTO "biasmon_standing" VALUES('counted',3,'data','','','INVALID_DECISIONS','ok',NULL,NULL,NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "biasmon_standing" VALUES('counted',4,'data','','','SOURCE_SHRANK','ok',NULL,NULL,NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "biasmon_standing" VALUES('counted',5,'data','g','','ATTRIBUTE_COVERAGE','ok',NULL,NULL,NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "biasmon_standing" VALUES('loans',0,'limit','g','d','DI','firing',0.8,NULL,7.14285714285714301574e-01,4.45461474272812407715e-01,0,'Leading cause: version = "v2", which is new. How people were treated there accounts for -0.667 of the -0.667 change in DI.',52,NULL);
INSERT INTO "biasmon_standing" VALUES('loans',1,'limit','g','d','EO','ok',NULL,0.1,0.1,2.64013582805958657573e-01,0,NULL,53,NULL);
INSERT INTO "biasmon_standing" VALUES('loans',2,'drift','g','d','DPPL','watch',-8.17506576466496825972e-02,8.17506576466496825972e-02,0.4,9.79447509016699746631e-01,0,NULL,52,0.0);
INSERT INTO "biasmon_standing" VALUES('loans',3,'limit','guessed','d','DI','firing',0.8,NULL,6.36363636363636131498e-01,5.50381170134898733969e-01,1,'Leading cause: version = "v2", which is new. How people were treated there accounts for -0.800 of the -0.800 change in DI.',52,NULL);
INSERT INTO "biasmon_standing" VALUES('loans',4,'limit','guessed','d','EO','watch',NULL,0.1,1.33333373792031445459e-01,3.52375336846261599799e-01,1,NULL,53,NULL);
INSERT INTO "biasmon_standing" VALUES('loans',5,'drift','guessed','d','DPPL','watch',-1.02111162969716798287e-01,1.02111162969716798287e-01,5.33333333333333325931e-01,1.21755173525734594619e+00,1,NULL,52,0.0);
INSERT INTO "biasmon_standing" VALUES('loans',6,'watch','g','d','AIR','watch',0.8,NULL,7.14285714285714301574e-01,NULL,0,NULL,NULL,NULL);
INSERT INTO "biasmon_standing" VALUES('loans',7,'watch','g','a','AIR','ok',0.8,NULL,1.0,NULL,0,NULL,NULL,NULL);
INSERT INTO "biasmon_standing" VALUES('loans',8,'watch','guessed','d','AIR','watch',0.8,NULL,6.36363636363636353543e-01,NULL,1,NULL,NULL,NULL);
INSERT INTO "biasmon_standing" VALUES('loans',9,'watch','guessed','a','AIR','ok',0.8,NULL,1.0,NULL,1,NULL,NULL,NULL);
INSERT INTO "biasmon_standing" VALUES('loans',10,'data','','','INVALID_DECISIONS','ok',NULL,NULL,NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "biasmon_standing" VALUES('loans',11,'data','','','OUTCOME_COVERAGE','ok',NULL,NULL,NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "biasmon_standing" VALUES('loans',12,'data','','','SOURCE_SHRANK','ok',NULL,NULL,NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "biasmon_standing" VALUES('loans',13,'data','g','','ATTRIBUTE_COVERAGE','ok',NULL,NULL,NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "biasmon_standing" VALUES('loans',14,'data','guessed','','ATTRIBUTE_COVERAGE','ok',NULL,NULL,NULL,NULL,1,NULL,NULL,NULL);
CREATE TABLE biasmon_unmute (
	id INTEGER NOT NULL, 
	lifted_at DATETIME NOT NULL, 
	lifted_by TEXT NOT NULL, 
	reason TEXT NOT NULL, 
	mute_id INTEGER NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(mute_id) REFERENCES biasmon_mute (id)
);
INSERT INTO "biasmon_unmute" VALUES(1,'2026-12-29 16:17:13.836996','risk','',1);
CREATE TABLE biasmon_upkeep (
	id INTEGER NOT NULL, 
	monitor TEXT NOT NULL, 
	action TEXT NOT NULL, 
	detail TEXT NOT NULL, 
	done_at DATETIME NOT NULL, 
	done_by TEXT NOT NULL, 
	under_way BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "biasmon_upkeep" VALUES(1,'counted','rename','{"to": "other"}','2026-12-29 16:17:13.870972','risk',0);
INSERT INTO "biasmon_upkeep" VALUES(2,'other','rename','{"to": "counted"}','2026-12-29 16:17:13.899425','risk',0);
CREATE TABLE biasmon_window (
	id INTEGER NOT NULL, 
	series_id INTEGER NOT NULL, 
	position INTEGER NOT NULL, 
	window_start DATETIME NOT NULL, 
	window_end DATETIME NOT NULL, 
	boundaries TEXT, 
	PRIMARY KEY (id), 
	UNIQUE (series_id, position), 
	FOREIGN KEY(series_id) REFERENCES biasmon_series (id)
);
INSERT INTO "biasmon_window" VALUES(1,1,0,'2024-01-01 00:00:00.000000','2024-01-02 00:00:00.000000',NULL);
INSERT INTO "biasmon_window" VALUES(2,1,1,'2024-01-02 00:00:00.000000','2024-01-03 00:00:00.000000',NULL);
INSERT INTO "biasmon_window" VALUES(3,1,2,'2024-01-03 00:00:00.000000','2024-01-04 00:00:00.000000',NULL);
INSERT INTO "biasmon_window" VALUES(4,1,3,'2024-01-04 00:00:00.000000','2024-01-05 00:00:00.000000',NULL);
INSERT INTO "biasmon_window" VALUES(5,2,0,'2024-01-01 12:00:00.000000','2024-01-02 12:00:00.000000','[null,["2024-01-02T12:00:00+00:00","1001000"]]');
INSERT INTO "biasmon_window" VALUES(6,2,1,'2024-01-02 12:00:00.000000','2024-01-04 12:00:00.000000','[["2024-01-02T12:00:00+00:00","1001000"],["2024-01-04T12:00:00+00:00","3001000"]]');
CREATE TABLE biasmon_window_state (
	window_id INTEGER NOT NULL, 
	revision_id INTEGER NOT NULL, 
	judgement_id INTEGER, 
	checked_under TEXT NOT NULL, 
	checked_age DOUBLE NOT NULL, 
	accepted_age DOUBLE NOT NULL, 
	peak TEXT NOT NULL, 
	shrunk_at DATETIME, 
	PRIMARY KEY (window_id), 
	FOREIGN KEY(window_id) REFERENCES biasmon_window (id), 
	FOREIGN KEY(revision_id) REFERENCES biasmon_revision (id), 
	FOREIGN KEY(judgement_id) REFERENCES biasmon_judgement (id)
);
INSERT INTO "biasmon_window_state" VALUES(1,7,7,'1972bd5fd5b94e54',266400.0,266400.0,'{"facet g":1100,"facet guessed":1100,"outcomes":1100,"rows":1100}',NULL);
INSERT INTO "biasmon_window_state" VALUES(2,2,2,'1972bd5fd5b94e54',180000.0,180000.0,'{"facet g":1000,"facet guessed":1000,"outcomes":1000,"rows":1000}',NULL);
INSERT INTO "biasmon_window_state" VALUES(3,3,3,'1972bd5fd5b94e54',93600.0,93600.0,'{"facet g":1000,"facet guessed":1000,"outcomes":1000,"rows":1000}',NULL);
INSERT INTO "biasmon_window_state" VALUES(4,4,4,'1972bd5fd5b94e54',7200.0,7200.0,'{"facet g":1000,"facet guessed":1000,"outcomes":1000,"rows":1000}',NULL);
INSERT INTO "biasmon_window_state" VALUES(5,5,5,'b29661599f0263eb',219600.0,219600.0,'{"facet g":2000,"outcomes":0,"rows":2000}',NULL);
INSERT INTO "biasmon_window_state" VALUES(6,6,6,'b29661599f0263eb',46800.0,46800.0,'{"facet g":2000,"outcomes":0,"rows":2000}',NULL);
CREATE INDEX biasmon_baseline_monitor ON biasmon_baseline (monitor);
CREATE INDEX biasmon_event_monitor ON biasmon_event (monitor);
CREATE INDEX biasmon_acknowledgement_event ON biasmon_acknowledgement (event_id);
CREATE INDEX biasmon_outbox_next_try ON biasmon_outbox (next_try);
CREATE INDEX biasmon_upkeep_under_way ON biasmon_upkeep (under_way);
CREATE INDEX biasmon_judgement_revision_id ON biasmon_judgement (revision_id);
CREATE INDEX biasmon_event_revision_id ON biasmon_event (revision_id);
CREATE INDEX biasmon_window_state_revision_id ON biasmon_window_state (revision_id);
CREATE INDEX biasmon_window_state_judgement_id ON biasmon_window_state (judgement_id);
CREATE TRIGGER biasmon_definition_no_update BEFORE update ON biasmon_definition WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_definition_no_delete BEFORE delete ON biasmon_definition WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_series_no_update BEFORE update ON biasmon_series WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_series_no_delete BEFORE delete ON biasmon_series WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_baseline_no_update BEFORE update ON biasmon_baseline WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_baseline_no_delete BEFORE delete ON biasmon_baseline WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_scan_no_update BEFORE update ON biasmon_scan WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_scan_no_delete BEFORE delete ON biasmon_scan WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_window_no_update BEFORE update ON biasmon_window WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_window_no_delete BEFORE delete ON biasmon_window WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_revision_no_update BEFORE update ON biasmon_revision WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_revision_no_delete BEFORE delete ON biasmon_revision WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_judgement_no_update BEFORE update ON biasmon_judgement WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_judgement_no_delete BEFORE delete ON biasmon_judgement WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_measurement_no_update BEFORE update ON biasmon_measurement WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_measurement_no_delete BEFORE delete ON biasmon_measurement WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_group_size_no_update BEFORE update ON biasmon_group_size WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_group_size_no_delete BEFORE delete ON biasmon_group_size WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_event_no_update BEFORE update ON biasmon_event WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_event_no_delete BEFORE delete ON biasmon_event WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_acknowledgement_no_update BEFORE update ON biasmon_acknowledgement WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_acknowledgement_no_delete BEFORE delete ON biasmon_acknowledgement WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_mute_no_update BEFORE update ON biasmon_mute WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_mute_no_delete BEFORE delete ON biasmon_mute WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_unmute_no_update BEFORE update ON biasmon_unmute WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_unmute_no_delete BEFORE delete ON biasmon_unmute WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_upkeep_no_update BEFORE update ON biasmon_upkeep WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_upkeep_no_delete BEFORE delete ON biasmon_upkeep WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_base_no_update BEFORE update ON biasmon_base WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
CREATE TRIGGER biasmon_base_no_delete BEFORE delete ON biasmon_base WHEN NOT EXISTS (SELECT 1 FROM biasmon_upkeep WHERE under_way) BEGIN SELECT RAISE(ABORT, 'biasmon history is append-only'); END;
COMMIT;
