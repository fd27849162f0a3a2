# Has no transform and names no role, so it can be a StackSet in any number of regions.
AWSTemplateFormatVersion: "2010-09-09"
Description: Forwards the CloudWatch alarms of this account and region to Rouse

Parameters:
  Url:
    Type: String
    Description: Rouse's URL. EventBridge must be able to reach it from the internet.
    AllowedPattern: "https://[A-Za-z0-9.-]+(:[0-9]+)?"
    ConstraintDescription: must be an https URL with no path and no final slash, such as https://rouse.example.com
  Token:
    Type: String
    NoEcho: true
    Description: The token of an AlertSource, from `rouse token create --source NAME`.
    AllowedPattern: "[A-Za-z0-9_.~+/=-]{20,128}"
    ConstraintDescription: must be a token of Rouse's, or a key that it has adopted
  AlarmPrefix:
    Type: String
    Default: ""
    MaxLength: 255
    Description: Forward only the alarms whose names start with this. Empty means all.
  AlarmEmail:
    Type: String
    Default: ""
    Description: An address that SNS tells when an alarm could not be forwarded. Rouse is told too, if it can be reached. Optional.
    AllowedPattern: "([A-Za-z0-9._%+'-]+@[A-Za-z0-9-]+(\\.[A-Za-z0-9-]+)+)?"
    ConstraintDescription: must be empty or one bare address, such as ops@example.com

Conditions:
  MailsFailures: !Not [!Equals [!Ref AlarmEmail, ""]]

Resources:
  # EventBridge keeps the password in Secrets Manager, and never shows it.
  Connection:
    Type: AWS::Events::Connection
    Properties:
      AuthorizationType: BASIC
      AuthParameters:
        BasicAuthParameters: {Username: cloudwatch, Password: !Ref Token}

  Destination:
    Type: AWS::Events::ApiDestination
    Properties:
      ConnectionArn: !GetAtt Connection.Arn
      HttpMethod: POST
      InvocationEndpoint: !Sub ${Url}/v1/webhooks/cloudwatch
      # So that one account's storm leaves room for the others. EventBridge queues the rest.
      InvocationRateLimitPerSecond: 20

  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sts:AssumeRole
            Condition:
              StringEquals:
                aws:SourceAccount: !Ref AWS::AccountId
      Policies:
        - PolicyName: forward
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              # A destination's ARN has two forms, with its id and without.
              - Effect: Allow
                Action: events:InvokeApiDestination
                Resource: [!GetAtt Destination.Arn, !GetAtt Destination.ArnForPolicy]

  Rule:
    Type: AWS::Events::Rule
    Properties:
      EventPattern:
        source: [aws.cloudwatch]
        detail-type: [CloudWatch Alarm State Change, CloudWatch Alarm Configuration Change]
        # A change of state has no operation.
        detail: {operation: [delete, {exists: false}]}
        resources:
          - prefix: !Sub arn:${AWS::Partition}:cloudwatch:${AWS::Region}:${AWS::AccountId}:alarm:${AlarmPrefix}
          - !GetAtt FailedEventsAlarm.Arn
      Targets:
        - Id: rouse
          Arn: !GetAtt Destination.Arn
          RoleArn: !GetAtt Role.Arn
          RetryPolicy: {MaximumEventAgeInSeconds: 86400, MaximumRetryAttempts: 185}
          DeadLetterConfig: {Arn: !GetAtt FailedEvents.Arn}

  FailedEvents:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600
      SqsManagedSseEnabled: true

  FailedEventsPolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref FailedEvents]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt FailedEvents.Arn
            Condition:
              ArnEquals:
                aws:SourceArn: !GetAtt Rule.Arn

  # The rule forwards this alarm too, whatever the prefix. Its name is the page's subject.
  FailedEventsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub Some alarms did not reach Rouse (${AWS::StackName})
      AlarmDescription: EventBridge has given up on forwarding an alarm, which paged nobody. Read it and its error in the queue, and then delete it.
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt FailedEvents.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: !If [MailsFailures, [!Ref Failures], []]

  # Not encrypted: alarms cannot publish to a topic under SNS's own key.
  Failures:
    Type: AWS::SNS::Topic
    Condition: MailsFailures
    Properties:
      Subscription: [{Protocol: email, Endpoint: !Ref AlarmEmail}]

Outputs:
  FailedEventsQueue:
    Description: Events that could not be forwarded, kept for 14 days
    Value: !Ref FailedEvents
