BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('v3.2.0.a');
CREATE TABLE studies (
	study_id INTEGER NOT NULL, 
	study_name VARCHAR(512) NOT NULL, 
	PRIMARY KEY (study_id)
);
INSERT INTO "studies" VALUES(1,'all cases');
CREATE TABLE study_directions (
	study_direction_id INTEGER NOT NULL, 
	direction VARCHAR(8) NOT NULL, 
	study_id INTEGER NOT NULL, 
	objective INTEGER NOT NULL, 
	PRIMARY KEY (study_direction_id), 
	UNIQUE (study_id, objective), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "study_directions" VALUES(1,'MAXIMIZE',1,0);
CREATE TABLE study_system_attributes (
	study_system_attribute_id INTEGER NOT NULL, 
	study_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (study_system_attribute_id), 
	UNIQUE (study_id, "key"), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
CREATE TABLE study_user_attributes (
	study_user_attribute_id INTEGER NOT NULL, 
	study_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (study_user_attribute_id), 
	UNIQUE (study_id, "key"), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
CREATE TABLE trial_heartbeats (
	trial_heartbeat_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	heartbeat DATETIME NOT NULL, 
	PRIMARY KEY (trial_heartbeat_id), 
	UNIQUE (trial_id), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_heartbeats" VALUES(1,1,'2027-01-02 09:01:15.000000');
INSERT INTO "trial_heartbeats" VALUES(2,2,'2027-01-02 09:01:15');
INSERT INTO "trial_heartbeats" VALUES(3,3,'2027-01-02 09:01:15');
INSERT INTO "trial_heartbeats" VALUES(4,4,'2027-01-02 09:01:16');
INSERT INTO "trial_heartbeats" VALUES(5,5,'2027-01-02 09:01:16');
INSERT INTO "trial_heartbeats" VALUES(6,6,'2027-01-02 09:01:16');
INSERT INTO "trial_heartbeats" VALUES(7,7,'2027-01-02 09:01:17');
INSERT INTO "trial_heartbeats" VALUES(8,8,'2027-01-02 09:01:17');
CREATE TABLE trial_intermediate_values (
	trial_intermediate_value_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	step INTEGER NOT NULL, 
	intermediate_value FLOAT, 
	intermediate_value_type VARCHAR(7) NOT NULL, 
	PRIMARY KEY (trial_intermediate_value_id), 
	UNIQUE (trial_id, step), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
CREATE TABLE trial_params (
	param_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	param_name VARCHAR(512), 
	param_value FLOAT, 
	distribution_json TEXT, 
	PRIMARY KEY (param_id), 
	UNIQUE (trial_id, param_name), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_params" VALUES(1,2,'X',6.37,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 10.0, "log": false}}');
INSERT INTO "trial_params" VALUES(2,3,'X',3.63,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 10.0, "log": false}}');
INSERT INTO "trial_params" VALUES(3,4,'X',4.5,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 10.0, "log": false}}');
INSERT INTO "trial_params" VALUES(4,5,'X',9.48,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 10.0, "log": false}}');
INSERT INTO "trial_params" VALUES(5,6,'X',6.0,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 10.0, "log": false}}');
INSERT INTO "trial_params" VALUES(6,7,'X',8.08,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 10.0, "log": false}}');
INSERT INTO "trial_params" VALUES(7,8,'X',0.75,'{"name": "FloatDistribution", "attributes": {"step": null, "low": 0.0, "high": 10.0, "log": false}}');
CREATE TABLE trial_system_attributes (
	trial_system_attribute_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (trial_system_attribute_id), 
	UNIQUE (trial_id, "key"), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
CREATE TABLE trial_user_attributes (
	trial_user_attribute_id INTEGER NOT NULL, 
	trial_id INTEGER, 
	"key" VARCHAR(512), 
	value_json TEXT, 
	PRIMARY KEY (trial_user_attribute_id), 
	UNIQUE (trial_id, "key"), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_user_attributes" VALUES(1,1,'values','{}');
INSERT INTO "trial_user_attributes" VALUES(2,1,'scores','{"0": 54.2105, "1": 58.4211, "2": 62.1053, "3": 66.3158, "4": 70, "5": 74.2105, "6": 77.8947, "7": 82.1053}');
INSERT INTO "trial_user_attributes" VALUES(3,1,'kind','"baseline"');
INSERT INTO "trial_user_attributes" VALUES(4,2,'values','{"X": 6.37}');
INSERT INTO "trial_user_attributes" VALUES(5,2,'scores','{"0": 81.3785, "1": 87.6992, "2": 93.2298, "3": 99.5504, "4": 105.081, "5": 111.402, "6": 116.932, "7": 123.253}');
INSERT INTO "trial_user_attributes" VALUES(6,2,'kind','"full"');
INSERT INTO "trial_user_attributes" VALUES(7,3,'values','{"X": 3.63}');
INSERT INTO "trial_user_attributes" VALUES(8,3,'scores','{"1": 38.1484, "2": 40.5541, "6": 50.8645, "7": 53.614}');
INSERT INTO "trial_user_attributes" VALUES(9,3,'kind','"pruned"');
INSERT INTO "trial_user_attributes" VALUES(10,4,'values','{"X": 4.5}');
INSERT INTO "trial_user_attributes" VALUES(11,4,'scores','{"2": 53.0337, "3": 56.6292, "4": 59.7753, "6": 66.5169}');
INSERT INTO "trial_user_attributes" VALUES(12,4,'kind','"pruned"');
INSERT INTO "trial_user_attributes" VALUES(13,5,'values','{"X": 9.48}');
INSERT INTO "trial_user_attributes" VALUES(14,5,'scores','{"0": 84.4927, "1": 91.0553, "2": 96.7975, "3": 103.36, "4": 109.102, "5": 115.665, "6": 121.407, "7": 127.97}');
INSERT INTO "trial_user_attributes" VALUES(15,5,'kind','"full"');
INSERT INTO "trial_user_attributes" VALUES(16,6,'values','{"X": 6.0}');
INSERT INTO "trial_user_attributes" VALUES(17,6,'scores','{"0": 73.5714, "1": 79.2857, "2": 84.2857, "3": 90, "4": 95, "5": 100.714, "6": 105.714, "7": 111.429}');
INSERT INTO "trial_user_attributes" VALUES(18,6,'kind','"full"');
INSERT INTO "trial_user_attributes" VALUES(19,7,'values','{"X": 8.08}');
INSERT INTO "trial_user_attributes" VALUES(20,7,'scores','{"0": 102.934, "1": 110.929, "2": 117.925, "3": 125.919, "4": 132.915, "5": 140.91, "6": 147.905, "7": 155.9}');
INSERT INTO "trial_user_attributes" VALUES(21,7,'kind','"full"');
INSERT INTO "trial_user_attributes" VALUES(22,8,'values','{"X": 0.75}');
INSERT INTO "trial_user_attributes" VALUES(23,8,'scores','{"0": 16.4635, "3": 20.1399, "6": 23.6563, "7": 24.9351}');
INSERT INTO "trial_user_attributes" VALUES(24,8,'kind','"pruned"');
CREATE TABLE trial_values (
	trial_value_id INTEGER NOT NULL, 
	trial_id INTEGER NOT NULL, 
	objective INTEGER NOT NULL, 
	value FLOAT, 
	value_type VARCHAR(7) NOT NULL, 
	PRIMARY KEY (trial_value_id), 
	UNIQUE (trial_id, objective), 
	FOREIGN KEY(trial_id) REFERENCES trials (trial_id)
);
INSERT INTO "trial_values" VALUES(1,1,0,1.0,'FINITE');
INSERT INTO "trial_values" VALUES(2,2,0,1.33384733004172373327e+00,'FINITE');
INSERT INTO "trial_values" VALUES(3,3,0,7.68838546234290154401e-01,'FINITE');
INSERT INTO "trial_values" VALUES(4,4,0,9.02697012870747217405e-01,'FINITE');
INSERT INTO "trial_values" VALUES(5,5,0,1.35840021319226744722e+00,'FINITE');
INSERT INTO "trial_values" VALUES(6,6,0,1.22914244033377628717e+00,'FINITE');
INSERT INTO "trial_values" VALUES(7,7,0,1.47334716074736782331e+00,'FINITE');
INSERT INTO "trial_values" VALUES(8,8,0,0.633289067124836,'FINITE');
CREATE TABLE trials (
	trial_id INTEGER NOT NULL, 
	number INTEGER, 
	study_id INTEGER, 
	state VARCHAR(8) NOT NULL, 
	datetime_start DATETIME, 
	datetime_complete DATETIME, 
	PRIMARY KEY (trial_id), 
	FOREIGN KEY(study_id) REFERENCES studies (study_id)
);
INSERT INTO "trials" VALUES(1,0,1,'COMPLETE','2027-01-02 09:01:13.859966','2027-01-02 09:01:15.207423');
INSERT INTO "trials" VALUES(2,1,1,'COMPLETE','2027-01-02 09:01:15.249126','2027-01-02 09:01:15.608999');
INSERT INTO "trials" VALUES(3,2,1,'COMPLETE','2027-01-02 09:01:15.656072','2027-01-02 09:01:15.933966');
INSERT INTO "trials" VALUES(4,3,1,'COMPLETE','2027-01-02 09:01:15.979281','2027-01-02 09:01:16.243466');
INSERT INTO "trials" VALUES(5,4,1,'COMPLETE','2027-01-02 09:01:16.289245','2027-01-02 09:01:16.583189');
INSERT INTO "trials" VALUES(6,5,1,'COMPLETE','2027-01-02 09:01:16.635804','2027-01-02 09:01:16.922986');
INSERT INTO "trials" VALUES(7,6,1,'COMPLETE','2027-01-02 09:01:16.982203','2027-01-02 09:01:17.269352');
INSERT INTO "trials" VALUES(8,7,1,'COMPLETE','2027-01-02 09:01:17.322328','2027-01-02 09:01:17.587271');
INSERT INTO "trials" VALUES(9,8,1,'RUNNING','2027-01-02 09:01:20.575264',NULL);
CREATE TABLE version_info (
	version_info_id INTEGER NOT NULL, 
	schema_version INTEGER, 
	library_version VARCHAR(256), 
	PRIMARY KEY (version_info_id), 
	CHECK (version_info_id=1)
);
INSERT INTO "version_info" VALUES(1,12,'5.1.0');
CREATE UNIQUE INDEX ix_studies_study_name ON studies (study_name);
CREATE INDEX ix_trials_study_id ON trials (study_id);
COMMIT;
