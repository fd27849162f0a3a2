AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Rouse, on-call that tries the fix first

Parameters:
  Sender:
    Type: String
    Description: The address that pages come from. It, or its domain, must be verified in SES in this region.
    AllowedPattern: "[A-Za-z0-9._%+'-]+@[A-Za-z0-9-]+(\\.[A-Za-z0-9-]+)+"
    ConstraintDescription: must be one bare address, such as rouse@example.com
  Fallback:
    Type: String
    Description: The address that gets Rouse's own alerts, and those whose chain could reach nobody.
    AllowedPattern: "[A-Za-z0-9._%+'-]+@[A-Za-z0-9-]+(\\.[A-Za-z0-9-]+)+"
    ConstraintDescription: must be one bare address, such as ops@example.com
  AlarmEmail:
    Type: String
    Default: ""
    Description: The address that SNS tells when Rouse itself is unwell. Empty means the fallback address.
    AllowedPattern: "([A-Za-z0-9._%+'-]+@[A-Za-z0-9-]+(\\.[A-Za-z0-9-]+)+)?"
    ConstraintDescription: must be empty or one bare address, such as ops@example.com
  # NoEcho keeps it out of samconfig.toml. `sam deploy --guided` takes no empty answer
  # for such a parameter, so `none` means the same.
  PingUrl:
    Type: String
    NoEcho: true
    Default: ""
    Description: An outside URL that is requested each minute while all is well, or none.
    AllowedPattern: "(https?://\\S+|none)?"
    ConstraintDescription: must be empty, none, or an http or https URL
  DomainName:
    Type: String
    Default: ""
    Description: A domain of your own for Rouse, such as rouse.example.com. Optional.
    AllowedPattern: "([a-z0-9]([a-z0-9-]*[a-z0-9])?(\\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)+)?"
    ConstraintDescription: must be empty or a host name in small letters, such as rouse.example.com
  CertificateArn:
    Type: String
    Default: ""
    Description: With DomainName, the ARN of a certificate for it in ACM, in this region.
    AllowedPattern: "(arn:[a-z-]+:acm:[a-z0-9-]+:[0-9]{12}:certificate/[A-Za-z0-9-]+)?"
    ConstraintDescription: must be empty or the ARN of a certificate in ACM
  HostedZoneId:
    Type: String
    Default: ""
    Description: With DomainName, the Route 53 zone in which to make its record. Empty leaves DNS to you.
    AllowedPattern: "(Z[A-Z0-9]{1,31})?"
    ConstraintDescription: must be empty or the id of a hosted zone, which starts with Z
  PublicUrl:
    Type: String
    Default: ""
    Description: Where links in mail point. Empty means DomainName or, without one, the API's own URL.
    AllowedPattern: "(https?://[^\\s/?#]+/?)?"
    ConstraintDescription: must be empty or a URL with no path, such as https://rouse.example.com
  ExistingTable:
    Type: String
    Default: ""
    Description: The table of another stack, to be its partner or to carry on after it. Empty makes a new one.
    AllowedPattern: "([A-Za-z0-9_.-]{3,255})?"
    ConstraintDescription: must be empty or the name of a DynamoDB table
  UnitName:
    Type: String
    Default: ""
    Description: With ExistingTable, a name that no other stack on that table has, such as partner. Otherwise empty, which means primary.
    AllowedPattern: "([a-z][a-z0-9-]{0,31})?"
    ConstraintDescription: must be empty or up to 32 small letters, digits and hyphens, starting with a letter
  CloudWatchSource:
    Type: String
    Default: ""
    Description: The name of the AlertSource that takes CloudWatch alarms. Empty means that none are taken.
    AllowedPattern: "([A-Za-z0-9][A-Za-z0-9._-]*)?"
    ConstraintDescription: must be empty or the name of an AlertSource
  CloudWatchEveryAlarm:
    Type: String
    Default: "false"
    AllowedValues: ["false", "true"]
    Description: With CloudWatchSource, take every alarm of this account and region, and not only those that notify the topic CloudWatchTopic.
  CloudWatchAlarmPrefix:
    Type: String
    Default: ""
    MaxLength: 255
    Description: With CloudWatchEveryAlarm, take only the alarms whose names start with this.
  ActivityFunctions:
    Type: String
    Default: ""
    Description: The ARNs of the functions that lambda activities may invoke, separated by commas. A * stands for any text. Empty allows none.
    AllowedPattern: '(arn:[a-z-]+:lambda:[a-z0-9*-]+:[0-9*]+:function:[\w*$:-]+(,arn:[a-z-]+:lambda:[a-z0-9*-]+:[0-9*]+:function:[\w*$:-]+)*)?'
    ConstraintDescription: must be empty or ARNs with only commas between them, such as arn:aws:lambda:eu-west-1:111122223333:function:restart-pod
  ActivityDocuments:
    Type: String
    Default: ""
    Description: The ARNs of the SSM documents that automation activities may run, separated by commas. Empty allows none.
    AllowedPattern: '(arn:[a-z-]+:ssm:[a-z0-9*-]+:[0-9*]*:document/[\w*.-]+(,arn:[a-z-]+:ssm:[a-z0-9*-]+:[0-9*]*:document/[\w*.-]+)*)?'
    ConstraintDescription: must be empty or ARNs with only commas between them, such as arn:aws:ssm:*:*:document/AWS-RestartEC2Instance
  AutomationRoles:
    Type: String
    Default: ""
    Description: The ARNs of the roles that those documents may be given as AutomationAssumeRole, separated by commas. Empty allows none.
    AllowedPattern: '(arn:[a-z-]+:iam::[0-9]+:role/[\w*+=.@/-]+(,arn:[a-z-]+:iam::[0-9]+:role/[\w*+=.@/-]+)*)?'
    ConstraintDescription: must be empty or ARNs with only commas between them, such as arn:aws:iam::111122223333:role/restart-instances
  RequestsPerSecond:
    Type: Number
    Default: 200
    MinValue: 1
    Description: The rate past which a route for alerts, agents' syncs or the API answers 429.
  ReserveConcurrency:
    Type: String
    Default: "false"
    AllowedValues: ["false", "true"]
    Description: Reserve 300 of Lambda's concurrent executions, so that nothing else can starve paging. The account needs 400 unreserved.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 3, 7, 14, 30, 60, 90, 180, 365, 731]
    Description: How long the functions' logs are kept.

# Two stacks with one unit name would both be ONLINE, and a new table with no
# primary would have no unit ONLINE.
Rules:
  PartnerHasItsOwnName:
    RuleCondition: !Not [!Equals [!Ref ExistingTable, ""]]
    Assertions:
      - Assert: !Not [!Contains [["", primary], !Ref UnitName]]
        AssertDescription: A stack with ExistingTable needs a UnitName other than primary.
  OwnerOfTheTableIsPrimary:
    RuleCondition: !Equals [!Ref ExistingTable, ""]
    Assertions:
      - Assert: !Contains [["", primary], !Ref UnitName]
        AssertDescription: A stack that makes its own table is the unit primary. Leave UnitName empty, or give ExistingTable.
  DomainHasACertificate:
    RuleCondition: !Not [!Equals [!Ref DomainName, ""]]
    Assertions:
      - Assert: !Not [!Equals [!Ref CertificateArn, ""]]
        AssertDescription: DomainName needs a CertificateArn.
  CertificateAndZoneHaveADomain:
    RuleCondition: !Equals [!Ref DomainName, ""]
    Assertions:
      - Assert: !Equals [!Ref CertificateArn, ""]
        AssertDescription: CertificateArn needs a DomainName.
      - Assert: !Equals [!Ref HostedZoneId, ""]
        AssertDescription: HostedZoneId needs a DomainName.
  AlarmsHaveASource:
    RuleCondition: !Equals [!Ref CloudWatchEveryAlarm, "true"]
    Assertions:
      - Assert: !Not [!Equals [!Ref CloudWatchSource, ""]]
        AssertDescription: CloudWatchEveryAlarm needs a CloudWatchSource.

Conditions:
  TakesAlarms: !Not [!Equals [!Ref CloudWatchSource, ""]]
  TakesEveryAlarm: !Equals [!Ref CloudWatchEveryAlarm, "true"]
  InvokesFunctions: !Not [!Equals [!Ref ActivityFunctions, ""]]
  RunsDocuments: !Not [!Equals [!Ref ActivityDocuments, ""]]
  PassesRoles: !Not [!Equals [!Ref AutomationRoles, ""]]
  Reserves: !Equals [!Ref ReserveConcurrency, "true"]
  MakesTable: !Equals [!Ref ExistingTable, ""]
  UsesApiUrl: !And [!Equals [!Ref PublicUrl, ""], !Equals [!Ref DomainName, ""]]
  HasPublicUrl: !Not [!Equals [!Ref PublicUrl, ""]]
  HasDomain: !Not [!Equals [!Ref DomainName, ""]]
  HasZone: !And [!Not [!Equals [!Ref DomainName, ""]], !Not [!Equals [!Ref HostedZoneId, ""]]]
  PingsNothing: !Equals [!Ref PingUrl, none]
  AlarmsGoToFallback: !Equals [!Ref AlarmEmail, ""]

# By default no function reserves concurrency, which a new account's quota of 10 forbids.
Globals:
  Function:
    Runtime: provided.al2023
    Architectures: [arm64]
    Handler: bootstrap
    MemorySize: 512
    Timeout: 28
    LoggingConfig:
      LogGroup: !Ref Logs
      LogFormat: JSON
      ApplicationLogLevel: INFO
      # Leaves out Lambda's own lines for each call, so an idle poll logs nothing.
      SystemLogLevel: WARN
    Environment:
      Variables:
        ROUSE_STACK: !Ref AWS::StackName
        ROUSE_UNIT: !Ref UnitName
        ROUSE_TABLE: !If [MakesTable, !Ref Table, !Ref ExistingTable]
        ROUSE_KEY_ARN: !Ref EncryptionKey
        # Spelt out, because the machines refer to functions.
        ROUSE_MACHINE: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-escalation
        ROUSE_DELIVERY_MACHINE: !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-delivery
        ROUSE_FROM: !Ref Sender
        ROUSE_FALLBACK: !Ref Fallback
        ROUSE_CLOUDWATCH_SOURCE: !Ref CloudWatchSource
        ROUSE_CONFIGURATION_SET: !Ref MailConfiguration
        # The API refers to its functions, so they cannot refer to it. They fill in
        # {apiId} from what the gateway says of itself; the others get the whole URL.
        ROUSE_PUBLIC_URL: !If [UsesApiUrl, !Sub "https://{apiId}.execute-api.${AWS::Region}.${AWS::URLSuffix}", !If [HasPublicUrl, !Ref PublicUrl, !Sub "https://${DomainName}"]]
        # Empty means AWS itself. `sam local` may set only what is declared here.
        AWS_ENDPOINT_URL: ""

Resources:
  # Records

  Table:
    Type: AWS::DynamoDB::Table
    Condition: MakesTable
    # Also when a first deployment is rolled back, which would else fail on the protection.
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      DeletionProtectionEnabled: true
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      TimeToLiveSpecification: {AttributeName: ttl, Enabled: true}
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: list, AttributeType: S}
        - {AttributeName: rank, AttributeType: S}
        - {AttributeName: wakeShard, AttributeType: S}
        - {AttributeName: wakeOrder, AttributeType: S}
        - {AttributeName: sendShard, AttributeType: S}
        - {AttributeName: sendOrder, AttributeType: S}
      KeySchema:
        - {AttributeName: pk, KeyType: HASH}
        - {AttributeName: sk, KeyType: RANGE}
      GlobalSecondaryIndexes:
        - IndexName: lists
          Projection: {ProjectionType: KEYS_ONLY}
          KeySchema:
            - {AttributeName: list, KeyType: HASH}
            - {AttributeName: rank, KeyType: RANGE}
        - IndexName: wakes
          Projection: {ProjectionType: KEYS_ONLY}
          KeySchema:
            - {AttributeName: wakeShard, KeyType: HASH}
            - {AttributeName: wakeOrder, KeyType: RANGE}
        - IndexName: sends
          Projection: {ProjectionType: KEYS_ONLY}
          KeySchema:
            - {AttributeName: sendShard, KeyType: HASH}
            - {AttributeName: sendOrder, KeyType: RANGE}

  # A table takes the key of the first stack that needs one, and records its ARN. A stack
  # with ExistingTable has one too, since a table of an earlier release has none yet.
  # It has no name, so one that a rollback has left behind is in nobody's way.
  EncryptionKey:
    Type: AWS::SecretsManager::Secret
    # Also when an update is rolled back, since records may be encrypted by then.
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      Description: Encrypts the secrets in Rouse's table. Do not change, rotate or delete it while the table is in use.
      # Never edit this: CloudFormation would generate another key.
      GenerateSecretString: {PasswordLength: 64, ExcludePunctuation: true}
      Tags:
        - {Key: rouse-key-of-table, Value: !If [MakesTable, !Ref Table, !Ref ExistingTable]}

  # HTTP. Rouse checks its own tokens, so the routes have no authorizer.

  HttpApi:
    Type: AWS::Serverless::HttpApi
    Properties:
      DefaultRouteSettings:
        ThrottlingRateLimit: !Ref RequestsPerSecond
        ThrottlingBurstLimit: !Ref RequestsPerSecond
      # Anybody can call any route at its limit, so each is as low as its use allows.
      RouteSettings:
        POST /v1/reactions/{name}: {ThrottlingRateLimit: 10, ThrottlingBurstLimit: 50}
        ANY /a/{token}: {ThrottlingRateLimit: 25, ThrottlingBurstLimit: 200}
        POST /v1/twilio/{id}/{action}: {ThrottlingRateLimit: 25, ThrottlingBurstLimit: 200}
        POST /v1/slack/actions: {ThrottlingRateLimit: 25, ThrottlingBurstLimit: 100}
        ANY /alerts: {ThrottlingRateLimit: 25, ThrottlingBurstLimit: 100}
        ANY /alerts/{proxy+}: {ThrottlingRateLimit: 25, ThrottlingBurstLimit: 100}
        POST /v1/sessions/agent: {ThrottlingRateLimit: 25, ThrottlingBurstLimit: 200}
        POST /v1/activities/{id}/{action}: {ThrottlingRateLimit: 50, ThrottlingBurstLimit: 200}
        # Together these stay under half of the 100 requests a second that a new account's Lambda takes.
        POST /signin/mail: {ThrottlingRateLimit: 1, ThrottlingBurstLimit: 5}
        POST /signin/connect: {ThrottlingRateLimit: 1, ThrottlingBurstLimit: 5}
        ANY /signin/{proxy+}: {ThrottlingRateLimit: 3, ThrottlingBurstLimit: 20}
        GET /static/{name}: {ThrottlingRateLimit: 10, ThrottlingBurstLimit: 50}
        GET /calendar/{proxy+}: {ThrottlingRateLimit: 2, ThrottlingBurstLimit: 20}
        GET /healthz: {ThrottlingRateLimit: 5, ThrottlingBurstLimit: 20}
        GET /openapi.json: {ThrottlingRateLimit: 1, ThrottlingBurstLimit: 5}
        $default: {ThrottlingRateLimit: 25, ThrottlingBurstLimit: 50}

  Domain:
    Type: AWS::ApiGatewayV2::DomainName
    Condition: HasDomain
    Properties:
      DomainName: !Ref DomainName
      DomainNameConfigurations:
        - {CertificateArn: !Ref CertificateArn, EndpointType: REGIONAL, SecurityPolicy: TLS_1_2}

  DomainMapping:
    Type: AWS::ApiGatewayV2::ApiMapping
    Condition: HasDomain
    Properties: {DomainName: !Ref Domain, ApiId: !Ref HttpApi, Stage: !Ref HttpApi.Stage}

  DomainRecord:
    Type: AWS::Route53::RecordSet
    Condition: HasZone
    Properties:
      HostedZoneId: !Ref HostedZoneId
      Name: !Ref DomainName
      Type: A
      AliasTarget: {DNSName: !GetAtt Domain.RegionalDomainName, HostedZoneId: !GetAtt Domain.RegionalHostedZoneId}

  CheckResultFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      Description: Takes the results of checks
      CodeUri: functions/checkresult
      ReservedConcurrentExecutions: !If [Reserves, 25, !Ref AWS::NoValue]
      Policies: [!Ref KeepRecords, !Ref ReadKey, !Ref StartEscalations]
      Events:
        Route:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: /v1/checks/results}

  ReactionFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      Description: Starts reactions for remote systems
      CodeUri: functions/reaction
      ReservedConcurrentExecutions: !If [Reserves, 5, !Ref AWS::NoValue]
      Policies: [!Ref KeepRecords, !Ref StartEscalations]
      Events:
        Route:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: "/v1/reactions/{name}"}

  ApiFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      Description: Serves every other route
      CodeUri: functions/api
      ReservedConcurrentExecutions: !If [Reserves, 177, !Ref AWS::NoValue]
      # The densest YAML that is parsed, beside a cache of full catalogs, takes 430 MB.
      MemorySize: 768
      Environment:
        Variables:
          GOMEMLIMIT: 640MiB
          ROUSE_SIGNIN_FUNCTION: !Ref SignInFunction
          ROUSE_RESERVES_CONCURRENCY: !Ref ReserveConcurrency
          ROUSE_ALARM_TOPIC: !Ref Alarms
      Policies:
        - !Ref KeepRecords
        - !Ref ReadIndexes
        - !Ref ReadKey
        - !Ref StartEscalations
        - !Ref SendMail
        - Statement:
            - {Effect: Allow, Action: [lambda:InvokeFunction], Resource: !GetAtt SignInFunction.Arn}
            # For `rouse doctor`. These actions cannot be limited to a resource.
            - Effect: Allow
              Action: [lambda:GetAccountSettings, ses:GetAccountSendingEnabled, ses:GetIdentityVerificationAttributes, ses:ListSuppressedDestinations]
              Resource: "*"
            - Effect: Allow
              Action: sns:ListSubscriptionsByTopic
              Resource: !Ref Alarms
      Events:
        OtherRoutes:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi}
        # The gateway throttles each route by itself. Alertmanager does not retry a
        # 429, so senders must not share an allowance with agents.
        Enqueue:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: /v2/enqueue}
        PagerDutyV1:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: /generic/2010-04-15/create_event.json}
        OpsgenieCreate:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: ANY, Path: /v2/alerts}
        OpsgenieAlerts:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: ANY, Path: "/v2/alerts/{proxy+}"}
        OpsgenieHeartbeats:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: ANY, Path: "/v2/heartbeats/{proxy+}"}
        PostedWebhooks:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: "/v1/webhooks/{format}"}
        PutWebhooks:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: PUT, Path: "/v1/webhooks/{format}"}
        Pings:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: ANY, Path: "/ping/{proxy+}"}
        # The gateway reserves /ping, so heartbeats are given this path.
        Beats:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: ANY, Path: "/beat/{proxy+}"}
        Raises:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: /v1/alerts}
        # Acknowledgement
        Links:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: ANY, Path: "/a/{token}"}
        Answers:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: "/v1/alerts/{id}/{action}"}
        Phones:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: "/v1/twilio/{id}/{action}"}
        SlackButtons:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: /v1/slack/actions}
        AlertList:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: ANY, Path: /alerts}
        AlertPages:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: ANY, Path: "/alerts/{proxy+}"}
        # Agents
        AgentSessions:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: /v1/sessions/agent}
        Syncs:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: "/v1/sessions/{id}/{action}"}
        Activities:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: "/v1/activities/{id}/{action}"}
        # The rest of the API. The rest of the console, and unknown paths, are OtherRoutes.
        Calls:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: ANY, Path: "/v1/{proxy+}"}
        # Anonymous
        SignInMail:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: /signin/mail}
        SignInConnect:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: POST, Path: /signin/connect}
        SignIn:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: ANY, Path: "/signin/{proxy+}"}
        Assets:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: GET, Path: "/static/{name}"}
        Calendars:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: GET, Path: "/calendar/{proxy+}"}
        Health:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: GET, Path: /healthz}
        OpenApi:
          Type: HttpApi
          Properties: {ApiId: !Ref HttpApi, Method: GET, Path: /openapi.json}

  SignInFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      Description: Mails sign-in links, after ApiFunction has answered
      CodeUri: functions/signin
      ReservedConcurrentExecutions: !If [Reserves, 2, !Ref AWS::NoValue]
      Policies:
        - !Ref SendMail
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:Query, dynamodb:PutItem]
              Resource: !Sub
                - arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${Name}
                - Name: !If [MakesTable, !Ref Table, !Ref ExistingTable]
      # Whoever gets no link asks again.
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 300}

  # Checking and repairing

  ProbeFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      Description: Each minute, runs the checks of agentless servers
      CodeUri: functions/probe
      ReservedConcurrentExecutions: !If [Reserves, 3, !Ref AWS::NoValue]
      # It follows up failures for 75 seconds, and a run may then take a minute.
      Timeout: 150
      Environment:
        Variables:
          ROUSE_PUBLIC_URL: !If [UsesApiUrl, !Sub "https://${HttpApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}", !If [HasPublicUrl, !Ref PublicUrl, !Sub "https://${DomainName}"]]
      Policies: [!Ref KeepRecords, !Ref ReadKey, !Ref StartEscalations]
      Events:
        EachMinute:
          Type: ScheduleV2
          Properties:
            Name: !Sub ${AWS::StackName}-probe
            ScheduleExpression: rate(1 minute)
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60}

  ActFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      Description: Makes the call of one http, lambda or automation activity
      # Every function invokes it by this name. They cannot refer to it, since it refers to the API.
      FunctionName: !Sub ${AWS::StackName}-act
      CodeUri: functions/act
      ReservedConcurrentExecutions: !If [Reserves, 20, !Ref AWS::NoValue]
      # A call may take 14 minutes.
      Timeout: 900
      # It invokes itself for a process's next activity, and a process ends after 1,000.
      RecursiveLoop: Allow
      Environment:
        Variables:
          ROUSE_PUBLIC_URL: !If [UsesApiUrl, !Sub "https://${HttpApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}", !If [HasPublicUrl, !Ref PublicUrl, !Sub "https://${DomainName}"]]
          ROUSE_ACTIVITY_FUNCTIONS: !Ref ActivityFunctions
          ROUSE_ACTIVITY_DOCUMENTS: !Ref ActivityDocuments
          ROUSE_AUTOMATION_ROLES: !Ref AutomationRoles
          ROUSE_RESERVES_CONCURRENCY: !Ref ReserveConcurrency
      Policies:
        - !Ref KeepRecords
        - !Ref ReadKey
        - !Ref StartEscalations
        # The account's quota bounds its calls. This action cannot be limited to a resource.
        - Statement:
            - {Effect: Allow, Action: lambda:GetAccountSettings, Resource: "*"}
        - !If
          - InvokesFunctions
          - Statement:
              - {Effect: Allow, Action: lambda:InvokeFunction, Resource: !Split [",", !Ref ActivityFunctions]}
          - !Ref AWS::NoValue
        - !If
          - RunsDocuments
          - Statement:
              - {Effect: Allow, Action: ssm:StartAutomationExecution, Resource: !Split [",", !Ref ActivityDocuments]}
              # IAM has also known a document as automation-definition/NAME:VERSION.
              - Effect: Allow
                Action: ssm:StartAutomationExecution
                Resource: !Split
                  - ","
                  - !Sub
                    - ${Definitions}:*
                    - Definitions: !Join [":*,", !Split [",", !Join [":automation-definition/", !Split [":document/", !Ref ActivityDocuments]]]]
              # A start needs both its document and the execution that it makes.
              - Effect: Allow
                Action: [ssm:StartAutomationExecution, ssm:GetAutomationExecution]
                Resource: !Sub arn:${AWS::Partition}:ssm:*:${AWS::AccountId}:automation-execution/*
          - !Ref AWS::NoValue
        - !If
          - PassesRoles
          - Statement:
              - Effect: Allow
                Action: iam:PassRole
                Resource: !Split [",", !Ref AutomationRoles]
                Condition:
                  StringEquals:
                    iam:PassedToService: ssm.amazonaws.com
          - !Ref AWS::NoValue
      # The sweep invokes it again for a call that has not started.
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60}

  # Waiting

  Escalation:
    Type: AWS::Serverless::StateMachine
    Properties:
      Name: !Sub ${AWS::StackName}-escalation
      Type: STANDARD
      DefinitionUri: statemachines/escalation.asl.json
      DefinitionSubstitutions:
        Partition: !Ref AWS::Partition
        EscalateFunctionArn: !GetAtt EscalateFunction.Arn
      Policies:
        - Statement:
            - Effect: Allow
              Action: lambda:InvokeFunction
              Resource: !GetAtt EscalateFunction.Arn

  EscalateFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      Description: Enters an alert's next stage, as the Task of the escalation machine
      CodeUri: functions/escalate
      ReservedConcurrentExecutions: !If [Reserves, 20, !Ref AWS::NoValue]
      Environment:
        Variables:
          ROUSE_PUBLIC_URL: !If [UsesApiUrl, !Sub "https://${HttpApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}", !If [HasPublicUrl, !Ref PublicUrl, !Sub "https://${DomainName}"]]
      Policies: [!Ref KeepRecords, !Ref ReadIndexes, !Ref StartEscalations]

  Delivery:
    Type: AWS::Serverless::StateMachine
    Properties:
      Name: !Sub ${AWS::StackName}-delivery
      Type: STANDARD
      DefinitionUri: statemachines/delivery.asl.json
      DefinitionSubstitutions:
        Partition: !Ref AWS::Partition
        DeliverFunctionArn: !GetAtt DeliverFunction.Arn
      Policies:
        - Statement:
            - Effect: Allow
              Action: lambda:InvokeFunction
              Resource: !GetAtt DeliverFunction.Arn

  DeliverFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      Description: Sends what waits for mail or for one channel, as the Task of the delivery machine
      CodeUri: functions/deliver
      ReservedConcurrentExecutions: !If [Reserves, 40, !Ref AWS::NoValue]
      # It starts sends only in the first half, and leaves the rest to record the largest digest.
      Timeout: 600
      Environment:
        Variables:
          GOMEMLIMIT: 420MiB
          ROUSE_PUBLIC_URL: !If [UsesApiUrl, !Sub "https://${HttpApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}", !If [HasPublicUrl, !Ref PublicUrl, !Sub "https://${DomainName}"]]
      Policies: [!Ref KeepRecords, !Ref ReadIndexes, !Ref ReadKey, !Ref StartEscalations, !Ref SendMail]

  SweepFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      Description: Each minute, wakes whatever is due and has no execution
      CodeUri: functions/sweep
      ReservedConcurrentExecutions: !If [Reserves, 3, !Ref AWS::NoValue]
      Timeout: 55
      # As for ApiFunction, since a sweep can import a promotion.
      MemorySize: 768
      Environment:
        Variables:
          GOMEMLIMIT: 640MiB
          ROUSE_PUBLIC_URL: !If [UsesApiUrl, !Sub "https://${HttpApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}", !If [HasPublicUrl, !Ref PublicUrl, !Sub "https://${DomainName}"]]
          ROUSE_PING_URL: !If [PingsNothing, "", !Ref PingUrl]
          ROUSE_RETRY_QUEUE: !Ref RetryEvents
          ROUSE_CLOUDWATCH_TOPIC: !If [TakesAlarms, !Ref CloudWatchTopic, ""]
      Policies: [!Ref KeepRecords, !Ref ReadIndexes, !Ref ReadKey, !Ref StartEscalations, !Ref SendMail, !Ref TakeRetries]
      Events:
        EachMinute:
          Type: ScheduleV2
          Properties:
            # SAM's default name would be the same in every stack.
            Name: !Sub ${AWS::StackName}-sweep
            ScheduleExpression: rate(1 minute)
      # The next sweep is the retry.
      EventInvokeConfig:
        MaximumRetryAttempts: 0
        MaximumEventAgeInSeconds: 60

  # It must be deleted at the same time as the machines, so neither may refer to the other.
  Cleanup:
    Type: AWS::CloudFormation::CustomResource
    Properties:
      ServiceToken: !GetAtt CleanupFunction.Arn
      ServiceTimeout: 960

  CleanupFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      Description: Stops the executions that would hold up the deletion of the stack
      CodeUri: functions/cleanup
      Timeout: 900
      Policies:
        - Statement:
            - Effect: Allow
              Action: [states:DescribeStateMachine, states:ListExecutions]
              Resource:
                - !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-escalation
                - !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-delivery
            - Effect: Allow
              Action: states:StopExecution
              Resource:
                - !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:execution:${AWS::StackName}-escalation:*
                - !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:execution:${AWS::StackName}-delivery:*

  # Mail

  # What is not set here is inherited from the account.
  MailConfiguration:
    Type: AWS::SES::ConfigurationSet
    Properties:
      VdmOptions:
        # Tracking would rewrite the links that acknowledge, and optimizing may delay a page.
        DashboardOptions: {EngagementMetrics: DISABLED}
        GuardianOptions: {OptimizedSharedDelivery: DISABLED}
      SuppressionOptions:
        # Not complaints. Bounces stay, since SES pauses an account that has too many.
        SuppressedReasons: [BOUNCE]
        ValidationOptions:
          ConditionThreshold: {ConditionThresholdEnabled: DISABLED}

  MailEvents:
    Type: AWS::SNS::Topic

  MailEventsPolicy:
    Type: AWS::SNS::TopicPolicy
    Properties:
      Topics: [!Ref MailEvents]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: ses.amazonaws.com}
            Action: sns:Publish
            Resource: !Ref MailEvents
            Condition:
              StringEquals:
                AWS:SourceAccount: !Ref AWS::AccountId

  Bounces:
    Type: AWS::SES::ConfigurationSetEventDestination
    # SES publishes a test message as it makes the destination.
    DependsOn: MailEventsPolicy
    Properties:
      ConfigurationSetName: !Ref MailConfiguration
      EventDestination:
        Enabled: true
        MatchingEventTypes: [bounce]
        SnsDestination: {TopicARN: !Ref MailEvents}

  EventsFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      Description: Takes bounces and CloudWatch alarms
      CodeUri: functions/events
      ReservedConcurrentExecutions: !If [Reserves, 5, !Ref AWS::NoValue]
      # A digest's bounce is recorded on each of its alerts.
      Timeout: 600
      Environment:
        Variables:
          ROUSE_CLOUDWATCH_TOPIC: !If [TakesAlarms, !Ref CloudWatchTopic, ""]
          ROUSE_PUBLIC_URL: !If [UsesApiUrl, !Sub "https://${HttpApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}", !If [HasPublicUrl, !Ref PublicUrl, !Sub "https://${DomainName}"]]
      Policies: [!Ref KeepRecords, !Ref StartEscalations]
      Events:
        Mail:
          Type: SNS
          Properties: {Topic: !Ref MailEvents}
      EventInvokeConfig:
        MaximumRetryAttempts: 2
        DestinationConfig:
          OnFailure: {Type: SQS, Destination: !GetAtt RetryEvents.Arn}

  # What Lambda has given up on. The sweep reads it, as an event source would poll all day.
  RetryEvents:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true
      # Each sweep tries an event once, so it is tried for 12 hours or more.
      VisibilityTimeout: 45
      RedrivePolicy: {deadLetterTargetArn: !GetAtt FailedEvents.Arn, maxReceiveCount: 720}

  # The account's CloudWatch alarms. SAM's Events cannot have a condition.

  # Not encrypted: alarms cannot publish to a topic under SNS's own key.
  CloudWatchTopic:
    Type: AWS::SNS::Topic
    Condition: TakesAlarms

  CloudWatchTopicPolicy:
    Type: AWS::SNS::TopicPolicy
    Condition: TakesAlarms
    Properties:
      Topics: [!Ref CloudWatchTopic]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: cloudwatch.amazonaws.com}
            Action: sns:Publish
            Resource: !Ref CloudWatchTopic
            Condition:
              StringEquals:
                AWS:SourceAccount: !Ref AWS::AccountId

  CloudWatchSubscription:
    Type: AWS::SNS::Subscription
    Condition: TakesAlarms
    Properties: {TopicArn: !Ref CloudWatchTopic, Protocol: lambda, Endpoint: !GetAtt EventsFunction.Arn}

  CloudWatchTopicPermission:
    Type: AWS::Lambda::Permission
    Condition: TakesAlarms
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref EventsFunction
      Principal: sns.amazonaws.com
      SourceArn: !Ref CloudWatchTopic

  AlarmChanges:
    Type: AWS::Events::Rule
    Condition: TakesEveryAlarm
    Properties:
      EventPattern:
        source: [aws.cloudwatch]
        detail-type: [CloudWatch Alarm State Change]
        resources:
          - prefix: !Sub arn:${AWS::Partition}:cloudwatch:${AWS::Region}:${AWS::AccountId}:alarm:${CloudWatchAlarmPrefix}
      Targets: [{Id: events, Arn: !GetAtt EventsFunction.Arn}]

  AlarmChangesPermission:
    Type: AWS::Lambda::Permission
    Condition: TakesEveryAlarm
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref EventsFunction
      Principal: events.amazonaws.com
      SourceArn: !GetAtt AlarmChanges.Arn

  # An alarm that is deleted tells no topic.
  AlarmDeletions:
    Type: AWS::Events::Rule
    Condition: TakesAlarms
    Properties:
      EventPattern:
        source: [aws.cloudwatch]
        detail-type: [CloudWatch Alarm Configuration Change]
        detail: {operation: [delete]}
      Targets: [{Id: events, Arn: !GetAtt EventsFunction.Arn}]

  AlarmDeletionsPermission:
    Type: AWS::Lambda::Permission
    Condition: TakesAlarms
    Properties:
      Action: lambda:InvokeFunction
      FunctionName: !Ref EventsFunction
      Principal: events.amazonaws.com
      SourceArn: !GetAtt AlarmDeletions.Arn

  # Permissions. Each function has a role of its own, with those that it needs.

  # Every function saves alerts, and one that joins or leaves a group takes all five.
  KeepRecords:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:DeleteItem, dynamodb:ConditionCheckItem]
            Resource: !Sub
              - arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${Name}
              - Name: !If [MakesTable, !Ref Table, !Ref ExistingTable]

  ReadIndexes:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: dynamodb:Query
            Resource: !Sub
              - arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${Name}/index/*
              - Name: !If [MakesTable, !Ref Table, !Ref ExistingTable]

  # By tag, since the table may have taken another stack's key. An ExistingTable may be a
  # restored copy, whose key is that of a table with another name.
  ReadKey:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: secretsmanager:GetSecretValue
            Resource: !Sub arn:${AWS::Partition}:secretsmanager:${AWS::Region}:${AWS::AccountId}:secret:*
            Condition:
              StringLike:
                secretsmanager:ResourceTag/rouse-key-of-table: !If [MakesTable, !Ref Table, "*"]

  # Saving an alert may give it a deadline or a page to send, and start a reaction's call.
  StartEscalations:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: states:StartExecution
            Resource:
              - !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-escalation
              - !Sub arn:${AWS::Partition}:states:${AWS::Region}:${AWS::AccountId}:stateMachine:${AWS::StackName}-delivery
          - Effect: Allow
            Action: lambda:InvokeFunction
            Resource: !Sub arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:${AWS::StackName}-act

  TakeRetries:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [sqs:GetQueueAttributes, sqs:ReceiveMessage, sqs:DeleteMessage]
            Resource: !GetAtt RetryEvents.Arn

  SendMail:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          # Any identity, because the sender may be verified by its domain and the
          # sandbox also checks each recipient's. The condition pins the sender.
          - Effect: Allow
            Action: ses:SendRawEmail
            Resource: !Sub arn:${AWS::Partition}:ses:${AWS::Region}:${AWS::AccountId}:identity/*
            Condition:
              StringEqualsIgnoreCase:
                ses:FromAddress: !Ref Sender
          - Effect: Allow
            Action: ses:SendRawEmail
            Resource: !Sub arn:${AWS::Partition}:ses:${AWS::Region}:${AWS::AccountId}:configuration-set/${MailConfiguration}
          # For the pace, and for `rouse doctor`. It cannot be limited to a resource.
          - Effect: Allow
            Action: ses:GetSendQuota
            Resource: "*"

  # Who watches the pager. None of this depends on Rouse or on SES.

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  FailedEvents:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true

  # Not encrypted: alarms cannot publish to a topic under SNS's own key.
  Alarms:
    Type: AWS::SNS::Topic
    Properties:
      DisplayName: Rouse

  AlarmsByEmail:
    Type: AWS::SNS::Subscription
    Properties:
      TopicArn: !Ref Alarms
      Protocol: email
      Endpoint: !If [AlarmsGoToFallback, !Ref Fallback, !Ref AlarmEmail]

  # Every sweep that finishes reports Overdue, so its absence is the signal.
  SweepSilentAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: No sweep has finished for five minutes, so a late page would go unnoticed. Run `rouse doctor` and read the logs.
      Namespace: Rouse
      MetricName: Overdue
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: SampleCount
      Period: 60
      EvaluationPeriods: 5
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching
      AlarmActions: [!Ref Alarms]
      OKActions: [!Ref Alarms]

  OverdueAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The sweep found work over a minute late, so pages are being delayed. Look for failed executions and read the logs.
      Namespace: Rouse
      MetricName: Overdue
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 60
      EvaluationPeriods: 15
      DatapointsToAlarm: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]
      OKActions: [!Ref Alarms]

  SendsFailingAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: In three of the last five minutes, mail or a channel was down or had a page unsent for over a minute. Rouse keeps trying. Run `rouse doctor`.
      Namespace: Rouse
      MetricName: Delayed
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 5
      DatapointsToAlarm: 3
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]
      OKActions: [!Ref Alarms]

  ApiFailingAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The API has failed requests in three of the last five minutes, so alerts may not be getting in. Read the logs, and check Lambda's concurrency quota.
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{Name: ApiId, Value: !Ref HttpApi}]
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 5
      DatapointsToAlarm: 3
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]
      OKActions: [!Ref Alarms]

  # Each metric is billed, so it watches the two functions that every page needs.
  ThrottledAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Lambda had no concurrency left for the function that takes alerts or the one that sends pages, so alerts may be refused and pages late. Run `rouse doctor`.
      Metrics:
        - {Id: throttles, Expression: SUM(METRICS())}
        - Id: api
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref ApiFunction}]}
            Period: 60
            Stat: Sum
        - Id: deliver
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref DeliverFunction}]}
            Period: 60
            Stat: Sum
      EvaluationPeriods: 15
      DatapointsToAlarm: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]
      OKActions: [!Ref Alarms]

  EventsFailingAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A bounce or a CloudWatch alarm could not be handled in three attempts, so a page may be late. The sweep goes on trying. Read the logs.
      Namespace: AWS/Lambda
      MetricName: AsyncEventsDropped
      Dimensions: [{Name: FunctionName, Value: !Ref EventsFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]

  EventsAbandonedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Rouse has given up on a bounce or a CloudWatch alarm, which paged nobody. Read it in the FailedEvents queue, and then redrive or delete it.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt FailedEvents.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Alarms]
      OKActions: [!Ref Alarms]

Outputs:
  Url:
    Description: Where the command line and the agents reach Rouse
    Value: !If [UsesApiUrl, !Sub "https://${HttpApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}", !If [HasPublicUrl, !Ref PublicUrl, !Sub "https://${DomainName}"]]
  ApiUrl:
    Description: The API's own URL, which works with or without a domain
    Value: !Sub https://${HttpApi}.execute-api.${AWS::Region}.${AWS::URLSuffix}
  DomainTarget:
    Condition: HasDomain
    Description: The name that the DNS record of DomainName must point to
    Value: !GetAtt Domain.RegionalDomainName
  DomainTargetZoneId:
    Condition: HasDomain
    Description: The hosted zone of DomainTarget, for an alias record
    Value: !GetAtt Domain.RegionalHostedZoneId
  TableName:
    Description: The table that holds every record. It outlives the stack.
    Value: !If [MakesTable, !Ref Table, !Ref ExistingTable]
  AlarmTopic:
    Description: The topic that is told when Rouse itself is unwell. Subscribe a phone to it.
    Value: !Ref Alarms
  CloudWatchTopic:
    Condition: TakesAlarms
    Description: The topic for the AlarmActions and OKActions of the alarms that should page
    Value: !Ref CloudWatchTopic
  LogGroup:
    Description: The logs of all the functions
    Value: !Ref Logs
  FailedEventsQueue:
    Description: Events that could not be handled, kept for 14 days
    Value: !Ref FailedEvents
